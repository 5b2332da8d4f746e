import { byID, loadProgress, score, storageReady } from "./progress.js";

/**
 * Shows how far the reader is in a lesson, and points its link at that place.
 * @param {HTMLElement} item
 */
function showLesson(item) {
  const progress = loadProgress(item.dataset.place ?? "");
  const beats = (item.dataset.beats ?? "").trimEnd().split("\n");
  const seen = beats.filter((id) => progress.seen.includes(id)).length;
  const done = seen === beats.length;
  const link = /** @type {HTMLAnchorElement} */ (item.querySelector("a"));
  const note = /** @type {HTMLElement} */ (item.querySelector(".progress"));
  link.hash = done ? "1" : String(Math.max(beats.indexOf(progress.at), 0) + 1);
  const count = `${seen ? `${seen} of ` : ""}${beats.length} ${beats.length === 1 ? "beat" : "beats"}`;
  note.textContent = [done ? "✓ Done" : count, score(progress)].filter(Boolean).join(" · ");
  item.classList.toggle("done", done);
  item.style.setProperty("--seen", `${(100 * seen) / beats.length}%`);
  return { link, seen, done };
}

function showIndex() {
  const lessons = [...document.querySelectorAll("li")].filter((item) => item.dataset.beats).map(showLesson);
  const next = lessons.find((lesson) => !lesson.done);
  const begun = lessons.some((lesson) => lesson.seen > 0);
  byID("total").textContent = `${lessons.filter((lesson) => lesson.done).length} of ${lessons.length} lessons done`;
  byID("resume").hidden = !next;
  byID("resume").textContent = `${begun ? "Continue" : "Start"}: ${next?.link.textContent}`;
  byID("resume").setAttribute("href", next?.link.href ?? "");
}

await storageReady();
showIndex();
addEventListener("pageshow", showIndex); // Back may bring the page out of a cache
addEventListener("storage", showIndex);
