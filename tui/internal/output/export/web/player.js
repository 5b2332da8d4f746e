import { finishMotion, play } from "./motion.js";
import { byID, loadProgress, score, standing, storageReady, updateProgress } from "./progress.js";
import { drawPanes, roomy, scrollPage, windowBottom } from "./screen.js";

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
 * @property {Record<number, number[]>} extras parts: the panes and sentence of events with no frame, to show beside another run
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
 * @property {(number[] | null)[]} pairings for each of the beat's other takes, its event beside each frame of this one
 * @property {string[] | null} spoils the later questions that it would answer
 */

/**
 * @typedef {object} Beat
 * @property {string[]} ids its own, and then those of the beats that it replaced
 * @property {string} chapter
 * @property {string} question the ID of the one that it asks or answers
 * @property {boolean} asks
 * @property {number} answer
 * @property {{question: string, frame: number}[]} holds how far its own run may go while each question is open
 * @property {Take[]} takes the lesson's own first
 */

/**
 * A part is HTML, or other parts in a row.
 * @type {{parts: (string | number[])[], reels: Reel[], beats: Beat[], moveTime: number}}
 */
const { parts, reels, beats, moveTime } = JSON.parse(byID("player").textContent ?? "");
const place = document.body.dataset.place ?? "";
const isLesson = place !== "";
const beatIDs = beats.map(({ ids }) => ids);
const scrubber = /** @type {HTMLInputElement} */ (byID("scrubber"));

/** What a skipped question has in place of an option. */
const noGuess = -1;

document.body.classList.add("live", isLesson ? "lesson" : "trace"); // hides the printable beats, which have the answers
await storageReady();

let progress = loadProgress(place);
let index = 0;
let frame = 0;
/** The labels of the takes that the reader chose, which hold in each beat that has them. The address keeps them. */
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
const offered = () => (asking() ? beat().takes.slice(0, 1) : beat().takes.filter((t) => !t.spoils?.some((question) => isOpen({ question }))));
const switchable = () => offered().filter((t) => t.narrations).slice(0, beat().asks ? 1 : Infinity);
const take = () => switchable().find((t) => t.label === chosen.interrupt) ?? beat().takes[0];
const rival = () => offered().find((t) => t !== take() && t.label === chosen.compare && t.label !== "");
const endFrame = () => reels[take().reel].events.length - 1;
/** @type {(from: Take, to: Take, at: number) => number} */
const partner = (from, to, at) => from.pairings[beat().takes.indexOf(to)]?.[at] ?? reels[from.reel].events[at];

function lastFrame() {
  const hold = beat().holds.find(isOpen);
  if (!hold) return endFrame();
  const limit = partner(beat().takes[0], take(), hold.frame);
  return Math.max(reels[take().reel].events.findLastIndex((event) => event <= limit), take().frame);
}

function remark() {
  if (asking()) return "The run waits here for your answer.";
  if (beat().asks) return guess() === noGuess ? "You skipped this question." : "Your first guess is the one that counts.";
  return frame === lastFrame() && frame < endFrame() ? "The run waits here for a question that is still to come." : "";
}

/**
 * Returns the parts that show an event of a run: its panes and its sentence.
 * @param {Take} shown
 * @param {number} event
 */
function picture(shown, event) {
  const reel = reels[shown.reel];
  const at = reel.events.indexOf(event);
  if (at < 0) return reel.extras[event];
  const wide = roomy.matches && !rival();
  return [shown.own && at === shown.frame ? shown.own[Number(wide)] : ((wide && reel.wide) || reel.narrow)[at], reel.sentences[at]];
}

/** @type {(reel: Reel, event: number) => string} */
const eventPosition = ({ length }, event) => (length ? `event ${number(event + 1)}/${number(length)}` : "");

/**
 * Says how a run ends, at its end or for a comparison, unless a question hangs on it.
 * @param {Take} shown
 */
function outcome(shown) {
  return !beat().holds.some(isOpen) && (rival() || frame === endFrame()) ? reels[shown.reel].outcome : "";
}

/**
 * @param {"" | "other-"} side the start of its elements' IDs
 * @param {Take} shown
 * @param {number} event
 */
function drawSide(side, shown, event) {
  const reel = reels[shown.reel];
  const [panes, sentence] = picture(shown, event);
  byID(`${side}label`).textContent = `${shown.label || "This run"} · ${eventPosition(reel, event)}`;
  byID(`${side}sentence`).innerHTML = reel.length ? html(sentence) : "";
  byID(`${side}outcome`).textContent = outcome(shown);
  drawPanes(byID(`${side}screen`), html(panes));
}

/** @type {(id: string, disabled: boolean) => void} */
const disable = (id, disabled) => void byID(id).toggleAttribute("disabled", disabled);

/** @param {number} to */
function showFrame(to) {
  frame = within(to, lastFrame());
  const reel = reels[take().reel];
  const event = eventPosition(reel, reel.events[frame]);
  const chapter = beats.slice(0, index + 1).reduce((last, b) => b.chapter || last, "");
  byID("position").textContent = [chapter, isLesson && `beat ${index + 1}/${beats.length}`, event].filter(Boolean).join(" · ");
  byID("remark").textContent = remark() || reel.leftOut;
  scrubber.max = String(lastFrame());
  scrubber.value = String(frame);
  scrubber.ariaValueText = event;
  const other = rival();
  byID("beside").hidden = byID("label").hidden = !other;
  document.body.classList.toggle("comparing", Boolean(other));
  if (other) drawSide("other-", other, partner(take(), other, frame));
  drawSide("", take(), reel.events[frame]);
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
  const { narrations, label } = take();
  byID("narration").innerHTML = narrations ? html(narrations[guess() + 1] ?? narrations[0]) : "";
  byID("narration").querySelectorAll(".option").forEach((option) => option.toggleAttribute("disabled", !asking()));
  byID("own-run").hidden = take() === beat().takes[0];
  byID("choices").hidden = offered().length < 2;
  drawChoice("interrupt", switchable().map((t) => t.label), label);
  drawChoice("compare", ["", ...offered().filter((t) => t !== take()).map((t) => t.label)], rival()?.label);
  showFrame(take().frame);
}

function drawTrail() {
  const { seen } = standing(progress, beatIDs);
  byID("trail").querySelectorAll("a").forEach((link, i) => {
    link.className = seen[i] ? "seen" : "";
    link.ariaCurrent = i === index ? "step" : null;
  });
}

/** Returns a link to the beat, with what the reader chose in it: "#4&interrupt=panic&compare=goexit". */
function address() {
  const choices = new URLSearchParams(Object.entries(chosen).filter(([, label]) => label));
  return `#${[index + 1, String(choices)].filter(Boolean).join("&")}`;
}

/**
 * @param {"interrupt" | "compare"} id
 * @param {string} label
 */
function choose(id, label) {
  chosen[id] = id === "interrupt" && label === beat().takes[0].label ? "" : label;
  history.replaceState(null, "", address());
  if (id === "compare") showFrame(frame);
  else showTake();
}

/** Shows the beat that the address names, or else where the reader left. In a trace it names an event. */
function showAddress() {
  finishMotion();
  const n = Number.parseInt(location.hash.slice(1), 10) || 0;
  if (!isLesson) {
    showTake();
    const at = reels[0].events.findIndex((event) => event + 1 >= n);
    showFrame(at < 0 ? Infinity : at);
    return;
  }
  const choices = new URLSearchParams(location.hash.slice(1));
  chosen.interrupt = choices.get("interrupt") ?? "";
  chosen.compare = choices.get("compare") ?? "";
  progress = loadProgress(place);
  index = location.hash ? within(n - 1, beats.length - 1) : standing(progress, beatIDs).resume;
  if (asking() && !beat().asks) index--; // an answer's address leads to its question first
  if (beat().asks) chosen.interrupt = "";
  history.replaceState(null, "", address());
  progress = updateProgress(place, noteVisit);
  document.body.classList.toggle("underway", index > 0);
  byID("end").classList.toggle("reached", index === beats.length - 1);
  byID("score").textContent = score(progress);
  byID("next").textContent = asking() ? "Skip" : "Next";
  byID("next").classList.toggle("primary", !asking());
  disable("back", index === 0);
  drawTrail();
  scrollTo(0, 0);
  showTake();
}

/** @param {import("./progress.js").Progress} stored */
function noteVisit(stored) {
  const { ids: [id], question, answer } = beat();
  stored.at = id;
  stored.time = Date.now();
  if (!stored.seen.includes(id)) stored.seen.push(id);
  if (answer >= 0 && guess() >= 0 && !stored.marks.has(question)) stored.marks.set(question, guess() === answer);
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
  index = within(to, beats.length - 1);
  if (index !== from) {
    if (beat().question) chosen.interrupt = ""; // a question and its answer are about the lesson's own run
    history.pushState(null, "", address());
  }
  showAddress();
  if (index > from) arrive(take().steps ?? []);
}

/**
 * Stores a guess, unless the question was answered or skipped before, in any tab.
 * @param {number} option
 */
function noteGuess(option) {
  const { question } = beat();
  progress = updateProgress(place, ({ guesses }) => guesses.has(question) || guesses.set(question, option));
}

const endInView = () => byID("end").getBoundingClientRect().bottom <= windowBottom() + 1;

/** From the last beat, Next brings the lesson's end into view before it leaves the page. */
function nextBeat() {
  if (asking()) noteGuess(noGuess);
  if (index < beats.length - 1) showBeat(index + 1);
  else if (endInView()) byID("onward")?.click();
  else byID("end").scrollIntoView({ block: "end" });
}

/** @param {number} option */
const offers = (option) => byID("narration").querySelector(`[data-option="${option}"]:enabled`) !== null;

/** @param {number} option */
function predict(option) {
  if (!offers(option)) return;
  noteGuess(option);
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
/** Page Down reads on before it goes on, and never skips a question. */
const pageDown = () => scrollPage(1) || asking() || next();
const optionsInView = () => byID("narration").getBoundingClientRect().bottom <= windowBottom() + 1;
const goOn = () => (asking() && !optionsInView() && scrollPage(1)) || next();
/** @type {Map<string, () => unknown>} */
const keys = new Map([
  ["ArrowLeft", earlier], ["h", earlier], ["ArrowRight", later], ["l", later],
  ["Backspace", back], ["PageUp", () => scrollPage(-1) || back()], [" ", goOn], ["Enter", goOn], ["PageDown", pageDown],
  ["Home", () => step(0)], ["End", () => step(Infinity)],
  ["i", () => byID("interrupt").focus()], ["c", () => byID("compare").focus()],
]);
for (let option = 0; option < 9; option++) keys.set(String(option + 1), () => predict(option));

/**
 * The control that has the focus only because it was clicked.
 * @type {Element | null}
 */
let clicked = null;
addEventListener("pointerdown", ({ target }) => {
  clicked = target instanceof Element ? (target.closest("button, select, summary") ?? target.closest("label")?.control ?? null) : null;
});
addEventListener("focusout", ({ target }) => {
  if (target === clicked) clicked = null;
});

/**
 * Reports whether the element with the focus has its own use for a key.
 * @param {KeyboardEvent} press
 */
function isTaken({ key, target }) {
  if (!(target instanceof Element)) return false;
  if (key === "Enter") return target.matches("button, a, select, summary");
  if (key === " ") return target.matches("button, select, summary") && target !== clicked;
  if (!target.matches(".rows")) return false;
  return key.startsWith("Arrow") ? target.scrollWidth > target.clientWidth : key.startsWith("Page") && target.scrollHeight > target.clientHeight;
}

/** A held key or a double click stops before it skips a question or leaves the lesson. */
const stopsRepeats = () => isLesson && (asking() || index === beats.length - 1);

addEventListener("keydown", (press) => {
  if (press.repeat && stopsRepeats() && [" ", "Enter", "PageDown"].includes(press.key)) return press.preventDefault();
  const option = [..."abcdefghi"].indexOf(press.key);
  const act = offers(option) ? () => predict(option) : keys.get(press.key);
  if (!act || isTaken(press) || press.ctrlKey || press.altKey || press.metaKey) return;
  if (press.key === " " && clicked instanceof HTMLElement) clicked.blur(); // or it would look as if Space had pressed it
  press.preventDefault();
  act();
});
for (const [id, act] of Object.entries({ earlier, later, back })) byID(id).addEventListener("click", act);
byID("next").addEventListener("click", ({ detail }) => (detail > 1 && stopsRepeats()) || next());
byID("own-run").addEventListener("click", () => choose("interrupt", ""));
for (const id of /** @type {const} */ (["interrupt", "compare"])) {
  byID(id).addEventListener("change", () => choose(id, /** @type {HTMLSelectElement} */ (byID(id)).value));
}
byID("narration").addEventListener("click", ({ target }) => {
  const option = target instanceof Element && target.closest(".option");
  if (option) predict(Number(option.getAttribute("data-option")));
});
if (isLesson) {
  byID("restart").hidden = false;
  byID("restart").addEventListener("click", () => {
    updateProgress(place, ({ guesses, marks }) => [guesses, marks].forEach((answers) => answers.clear()));
    showBeat(0);
  });
}
scrubber.addEventListener("input", () => step(scrubber.valueAsNumber));
addEventListener("resize", () => roomy.matches && showFrame(frame)); // a phone resizes as it scrolls
roomy.addEventListener("change", () => showFrame(frame));
addEventListener("hashchange", showAddress);

for (const hidden of [byID("stage"), byID("controls").parentElement]) hidden?.removeAttribute("hidden");
showAddress();
