import { byID, loadProgress, score, standing, storageReady } from "./progress.js";

/**
 * Shows how far the reader is in a lesson.
 * @param {HTMLElement} item
 */
function showLesson(item) {
  const progress = loadProgress(item.dataset.place ?? "");
  const beats = (item.dataset.beats ?? "").trimEnd().split("\n").map((line) => line.trimEnd().split("\t"));
  const { seen: each, done } = standing(progress, beats);
  const seen = each.filter(Boolean).length;
  const link = /** @type {HTMLAnchorElement} */ (item.querySelector("a"));
  const note = /** @type {HTMLElement} */ (item.querySelector(".progress"));
  const count = `${seen ? `${seen} of ` : ""}${beats.length} ${beats.length === 1 ? "beat" : "beats"}`;
  note.textContent = [done ? "✓ Done" : count, score(progress)].filter(Boolean).join(" · ");
  item.classList.toggle("done", done);
  item.style.setProperty("--seen", `${(100 * seen) / beats.length}%`);
  return { link, seen, done, time: progress.time };
}

/** Offers the lesson that was open last or, if that is done, the next one that is not. */
function showIndex() {
  const lessons = [...document.querySelectorAll("li")].filter((item) => item.dataset.beats).map(showLesson);
  const [latest] = lessons.filter((lesson) => lesson.seen > 0).sort((a, b) => b.time - a.time || Number(a.done) - Number(b.done));
  const next = [...lessons.slice(latest ? lessons.indexOf(latest) : 0), ...lessons].find((lesson) => !lesson.done);
  byID("total").textContent = `${lessons.filter((lesson) => lesson.done).length} of ${lessons.length} lessons done`;
  byID("resume").hidden = !next;
  byID("resume").textContent = `${next?.seen ? "Continue" : "Start"}: ${next?.link.textContent}`;
  byID("resume").setAttribute("href", next?.link.href ?? "");
}

await storageReady();
showIndex();
addEventListener("pageshow", showIndex); // Back may bring the page out of a cache
addEventListener("storage", showIndex);
