import { finishMotion, play } from "./motion.js";
import { byID, loadProgress, noProgress, saveProgress, score, storageReady } from "./progress.js";

/**
 * The frames of a run. Each list has an item for each frame.
 * @typedef {object} Reel
 * @property {number} length how many events the run has
 * @property {string} outcome
 * @property {string} leftOut says which events have no frame
 * @property {number[]} events
 * @property {number[]} sentences parts
 * @property {number[]} moves parts
 * @property {number[]} narrow parts
 * @property {number[] | null} wide parts
 */

/**
 * A beat in one of its runs.
 * @typedef {object} Take
 * @property {string} label
 * @property {number[] | null} narrations parts: with no guess, then with each. A run that is only compared has none
 * @property {number} reel
 * @property {number} frame the one that the beat is about
 * @property {import("./motion.js").Step[] | null} steps the way to that frame from the beat before
 * @property {number[] | null} own parts: that frame as the beat opens it, narrow and wide
 * @property {number[]} pairings with each of the beat's takes
 */

/**
 * @typedef {object} Beat
 * @property {string} id
 * @property {string} chapter
 * @property {string} question the ID of the one that it asks or answers
 * @property {boolean} asks
 * @property {number} answer
 * @property {{question: string, frame: number}[]} holds how far its own run may go while each question is open
 * @property {Take[]} takes the lesson's own first
 */

/**
 * A part is HTML, or other parts in a row. A pairing has, for each frame of one reel, the frame of another.
 * @type {{parts: (string | number[])[], reels: Reel[], pairings: number[][], beats: Beat[], moveTime: number}}
 */
const { parts, reels, pairings, beats, moveTime } = JSON.parse(byID("player").textContent ?? "");
const place = document.body.dataset.place ?? "";
const isLesson = place !== "";
const roomy = matchMedia("(min-width: 56rem)");
const scrubber = /** @type {HTMLInputElement} */ (byID("scrubber"));

/** What a skipped question has in place of an option. */
const noGuess = -1;
/** The pixels that the footer takes below the panes, as a rule. */
const footerRoom = 100;

document.body.classList.add("live", isLesson ? "lesson" : "trace"); // hides the printable beats, which have the answers
await storageReady();

let progress = loadProgress(place);
let index = 0;
let frame = 0;
/** The labels of the takes that the reader chose, which hold in each beat that has them. */
const chosen = { interrupt: "", compare: "" };

/** @type {(part: number) => string} */
const html = (part) => (typeof parts[part] === "string" ? parts[part] : parts[part].map(html).join(""));
/** @type {(n: number, last: number) => number} */
const within = (n, last) => Math.max(0, Math.min(n, last));
/** @param {number} n */
const number = (n) => n.toLocaleString("en");

const beat = () => beats[index];
const guess = () => progress.guesses.get(beat().question) ?? noGuess;
/** @type {(about: {question: string}) => boolean} */
const isOpen = ({ question }) => question !== "" && !progress.guesses.has(question);
/** Until a question is answered or skipped, later events and other runs would give the answer away. */
const asking = () => isOpen(beat());
const offered = () => (asking() ? beat().takes.slice(0, 1) : beat().takes);
const take = () => offered().find((t) => t.narrations && t.label === chosen.interrupt) ?? beat().takes[0];
const rival = () => offered().find((t) => t !== take() && t.label === chosen.compare && t.label !== "");
const endFrame = () => reels[take().reel].events.length - 1;
/** @type {(from: Take, to: Take, at: number) => number} */
const paired = (from, to, at) => pairings[from.pairings[beat().takes.indexOf(to)]][at] ?? at;

function lastFrame() {
  const hold = beat().holds.find(isOpen);
  return hold ? Math.max(paired(beat().takes[0], take(), hold.frame), take().frame) : endFrame();
}

/**
 * Opens a pane where the terminal would.
 * @param {HTMLElement} rows
 */
function scrollToEvent(rows) {
  const [head, top, follow] = [".head", ".top", ".follow"].map((name) => /** @type {HTMLElement | null} */ (rows.querySelector(name)));
  const least = follow ? follow.offsetTop + follow.offsetHeight - 0.75 * rows.clientHeight : 0;
  rows.scrollTop = Math.max((top?.offsetTop ?? 0) - (head?.offsetHeight ?? 0), least);
}

/**
 * Shortens the tall panes, which scroll, until the others are in the window too.
 * @param {HTMLElement[]} panes
 * @param {HTMLElement} screen
 */
function fitWindow(panes, screen) {
  const least = 12 * Number.parseFloat(getComputedStyle(screen).lineHeight);
  for (const rows of panes.sort((a, b) => b.clientHeight - a.clientHeight)) {
    const excess = (screen.parentElement ?? screen).getBoundingClientRect().bottom + scrollY + footerRoom - innerHeight;
    if (excess > 0) rows.style.maxHeight = `${Math.max(rows.clientHeight - excess, least)}px`;
  }
}

/**
 * @param {HTMLElement} screen
 * @param {Take} shown
 * @param {number} at
 */
function drawPanes(screen, shown, at) {
  const reel = reels[shown.reel];
  const wide = roomy.matches && !rival();
  const panes = () => [.../** @type {NodeListOf<HTMLElement>} */ (screen.querySelectorAll(".rows"))];
  const focused = panes().findIndex((rows) => rows === document.activeElement);
  const heights = document.body.ariaBusy ? panes().map((rows) => rows.offsetHeight) : []; // panes keep their size during a motion
  screen.innerHTML = html(shown.own && at === shown.frame ? shown.own[Number(wide)] : ((wide && reel.wide) || reel.narrow)[at]);
  if (heights.length === 0) fitWindow(panes(), screen);
  else panes().forEach((rows, i) => rows.style.setProperty("height", `${heights[i]}px`));
  panes().forEach(scrollToEvent);
  panes()[focused]?.focus({ preventScroll: true });
}

/**
 * Says how a run ends, at its end or for a comparison, unless a question hangs on it.
 * @param {Take} shown
 */
function outcome(shown) {
  return !beat().holds.some(isOpen) && (rival() || frame === endFrame()) ? reels[shown.reel].outcome : "";
}

function drawRival() {
  const other = rival();
  byID("beside").hidden = byID("label").hidden = !other;
  document.body.classList.toggle("comparing", Boolean(other));
  if (!other) return;
  const at = paired(take(), other, frame);
  byID("label").textContent = take().label || "This run";
  byID("other-label").textContent = other.label;
  byID("other-outcome").textContent = outcome(other);
  drawPanes(byID("other-screen"), other, at);
  byID("other-sentence").innerHTML = html(reels[other.reel].sentences[at]);
}

/** @type {(id: string, disabled: boolean) => void} */
const disable = (id, disabled) => void byID(id).toggleAttribute("disabled", disabled);

/** @param {number} to */
function showFrame(to) {
  frame = within(to, lastFrame());
  const reel = reels[take().reel];
  const event = reel.length ? `event ${number(reel.events[frame] + 1)}/${number(reel.length)}` : "not run";
  byID("sentence").innerHTML = reel.length ? html(reel.sentences[frame]) : "";
  byID("outcome").textContent = outcome(take());
  const chapter = beats.slice(0, index + 1).reduce((last, b) => b.chapter || last, "");
  byID("position").textContent = [chapter, isLesson && `beat ${index + 1}/${beats.length}`, event].filter(Boolean).join(" · ");
  const held = frame === lastFrame() && frame < endFrame();
  byID("remark").textContent = asking() ? "The run waits here for your answer." : held ? "The run waits here for a question that is still to come." : reel.leftOut;
  scrubber.max = String(lastFrame());
  scrubber.value = String(frame);
  scrubber.ariaValueText = event;
  drawRival();
  drawPanes(byID("screen"), take(), frame);
  disable("earlier", frame === 0);
  disable("later", frame === lastFrame());
}

/**
 * @param {"interrupt" | "compare"} id
 * @param {string[]} labels
 * @param {string} [selected]
 */
function drawChoice(id, labels, selected) {
  byID(id).replaceChildren(...labels.map((label) => new Option(label || "nothing", label, false, label === selected)));
  /** @type {HTMLElement} */ (byID(id).parentElement).hidden = labels.length < 2;
}

function showTake() {
  const { takes } = beat();
  const { narrations, label } = take();
  byID("narration").innerHTML = narrations ? html(narrations[guess() + 1] ?? narrations[0]) : "";
  byID("choices").hidden = offered().length < 2;
  drawChoice("interrupt", takes.filter((t) => t.narrations).map((t) => t.label), label);
  drawChoice("compare", ["", ...takes.filter((t) => t !== take()).map((t) => t.label)], rival()?.label);
  showFrame(take().frame);
}

function drawTrail() {
  byID("trail").querySelectorAll("a").forEach((link, i) => {
    link.className = progress.seen.includes(beats[i].id) ? "seen" : "";
    link.ariaCurrent = i === index ? "step" : null;
  });
}

/** Shows the beat that the address names, or in a trace the event. */
function showAddress() {
  finishMotion();
  const n = Number.parseInt(location.hash.slice(1), 10) || 0;
  if (!isLesson) {
    showTake();
    const at = reels[0].events.findIndex((event) => event + 1 >= n);
    showFrame(at < 0 ? Infinity : at);
    return;
  }
  index = within(n - 1, beats.length - 1);
  if (asking() && !beat().asks) history.replaceState(null, "", `#${index--}`); // an answer's address leads to its question first
  const { id, question, answer } = beat();
  const last = index === beats.length - 1;
  progress.at = id;
  if (!progress.seen.includes(id)) progress.seen.push(id);
  if (answer >= 0 && guess() >= 0) progress.marks.set(question, guess() === answer);
  saveProgress(place, progress);
  document.body.classList.toggle("underway", index > 0);
  byID("end").classList.toggle("reached", last);
  byID("score").textContent = score(progress);
  byID("next").textContent = asking() ? "Skip" : "Next";
  byID("next").classList.toggle("primary", !asking());
  disable("back", index === 0);
  drawTrail();
  scrollTo(0, 0);
  showTake();
}

/**
 * Plays the way to the frame that is shown.
 * @param {import("./motion.js").Step[]} steps
 */
function arrive(steps) {
  const { moves } = reels[take().reel];
  play(byID("screen"), steps, frame, showFrame, (at) => html(moves[at]));
}

/** @param {number} to */
function showBeat(to) {
  const from = index;
  if (to !== index && to === within(to, beats.length - 1)) location.hash = String(to + 1);
  showAddress();
  if (index > from) arrive(take().steps ?? []);
}

const endInView = () => byID("end").getBoundingClientRect().bottom <= byID("controls").getBoundingClientRect().top;

/** From the last beat, Next brings the lesson's end into view before it leaves the page. */
function nextBeat() {
  if (asking()) progress.guesses.set(beat().question, noGuess);
  if (index < beats.length - 1) showBeat(index + 1);
  else if (endInView()) byID("onward")?.click();
  else byID("end").scrollIntoView({ block: "end" });
}

/** @param {number} option */
const offers = (option) => byID("narration").querySelector(`[data-option="${option}"]`) !== null;

/** @param {number} option */
function predict(option) {
  if (!offers(option)) return;
  progress.guesses.set(beat().question, option);
  showBeat(index + 1);
}

let addressing = 0;

/** @param {number} to */
function step(to) {
  showFrame(to);
  if (isLesson) return;
  clearTimeout(addressing); // browsers limit how often an address may change
  addressing = window.setTimeout(() => history.replaceState(null, "", `#${reels[0].events[frame] + 1}`), 150);
}

function later() {
  const from = frame;
  step(frame + 1);
  if (frame > from && html(reels[take().reel].moves[frame])) arrive([{ frame, lasts: moveTime, moves: true }]);
}

const earlier = () => step(frame - 1);
const back = isLesson ? () => showBeat(index - 1) : earlier;
const next = isLesson ? nextBeat : later;
const keys = new Map([
  ["ArrowLeft", earlier], ["h", earlier], ["ArrowRight", later], ["l", later],
  ["Backspace", back], ["PageUp", back], [" ", next], ["Enter", next], ["PageDown", next],
  ["Home", () => step(0)], ["End", () => step(Infinity)],
  ["i", () => byID("interrupt").focus()], ["c", () => byID("compare").focus()],
]);
for (let option = 0; option < 9; option++) keys.set(String(option + 1), () => predict(option));

/**
 * Reports whether the element with the focus has its own use for a key.
 * @param {KeyboardEvent} press
 */
function isTaken({ key, target }) {
  if (!(target instanceof Element)) return false;
  if (key === "Enter") return target.matches("button, a, select");
  if (key === " ") return target.matches(".option");
  if (!target.matches(".rows")) return false;
  return key.startsWith("Arrow") ? target.scrollWidth > target.clientWidth : key.startsWith("Page") && target.scrollHeight > target.clientHeight;
}

addEventListener("keydown", (press) => {
  const option = [..."abcdefghi"].indexOf(press.key);
  const act = offers(option) ? () => predict(option) : keys.get(press.key);
  if (act && !isTaken(press) && !press.ctrlKey && !press.altKey && !press.metaKey) {
    press.preventDefault();
    act();
  }
});
addEventListener("keyup", (press) => {
  if (press.key === " " && !isTaken(press)) press.preventDefault(); // which would click the button with the focus
});
for (const [id, act] of Object.entries({ earlier, later, back, next })) byID(id).addEventListener("click", act);
for (const id of /** @type {const} */ (["interrupt", "compare"])) {
  byID(id).addEventListener("change", () => {
    chosen[id] = /** @type {HTMLSelectElement} */ (byID(id)).value;
    if (id === "compare") return showFrame(frame);
    if (chosen.interrupt === beat().takes[0].label) chosen.interrupt = "";
    showTake();
  });
}
byID("narration").addEventListener("click", ({ target }) => {
  const option = target instanceof Element && target.closest(".option");
  if (option) predict(Number(option.getAttribute("data-option")));
});
if (isLesson) {
  byID("restart").hidden = false;
  byID("restart").addEventListener("click", () => {
    progress = { ...noProgress(), seen: progress.seen };
    showBeat(0);
  });
}
scrubber.addEventListener("input", () => step(scrubber.valueAsNumber));
roomy.addEventListener("change", () => showFrame(frame));
addEventListener("hashchange", () => {
  if (!isLesson || location.hash !== `#${index + 1}`) showAddress(); // showBeat has drawn its own change already
});

for (const hidden of [byID("stage"), byID("sentence").parentElement]) hidden?.removeAttribute("hidden");
showAddress();
