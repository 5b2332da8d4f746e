import { byID, storageReady } from "./progress.js";
import { startEngine } from "./engine.js";
import { itemKey, loadItem, saveItem } from "./saved.js";

/**
 * @typedef {object} Setup
 * @property {string} place an exercise's ID, or "playground"
 * @property {string} continues the exercise whose answer this one starts from, or ""
 * @property {string} file
 * @property {string} starter
 * @property {number} line where in the starter the work is, or 0
 * @property {object | null} exercise its files, for the judge
 * @property {string} worker the source of worker.js
 *
 * @typedef {{color?: string, line?: number, lead?: string, text: string}} Finding
 * @typedef {{event: number, line: number, sentence: string, panes: string}} Picture only panes is HTML
 *
 * @typedef {object} Report the result of a run
 * @property {"report"} kind
 * @property {number} job
 * @property {Finding[]} findings
 * @property {boolean} pending another report follows, once the other cases are tried
 * @property {boolean} judged false if the learner changed the exercise's own run
 * @property {boolean} passes
 * @property {string} failure the verdict's first sentence, or ""
 * @property {boolean} stale the picture is from earlier code, because this did not run
 * @property {string[] | null} interrupts
 * @property {string} interrupt
 * @property {Picture} [picture]
 *
 * @typedef {Report | {kind: "verified", job: number, findings: Finding[]} | {kind: "picture", picture: Picture} | {kind: "failed", text: string}} Reply
 */

/** @type {Setup} */
const setup = JSON.parse(byID("setup").textContent ?? "");
const editor = /** @type {HTMLTextAreaElement} */ (byID("code"));
const scrubber = /** @type {HTMLInputElement} */ (byID("scrubber"));
const actions = /** @type {HTMLInputElement} */ (byID("actions"));
const interrupt = /** @type {HTMLSelectElement} */ (byID("interrupt"));
const hints = [...document.querySelectorAll(".hint")];

/** @type {Promise<Worker> | undefined} */
let engine;
let job = 0; // a reply to an earlier one is dropped
let sent = ""; // the code of that job
let traced = ""; // the code of the trace that is shown
let chosenInterrupt = "";
let drawing = false; // a picture has been asked for
let eventLine = 0;

/** @param {object} request */
async function send(request) {
  engine ??= startEngine(setup.worker).then((worker) => {
    worker.onmessage = ({ data }) => receive(JSON.parse(data));
    worker.onerror = (event) => {
      worker.terminate();
      fail(event.message.replace(/^(Uncaught )+/, ""));
    };
    if (setup.exercise) worker.postMessage(JSON.stringify({ kind: "open", exercise: setup.exercise }));
    return worker;
  });
  try {
    (await engine).postMessage(JSON.stringify({ ...request, wide: byID("panes").clientWidth > 800 }));
  } catch (error) {
    fail(error instanceof Error ? error.message : String(error));
  }
}

/** @param {string} reason */
function fail(reason) {
  engine = undefined;
  drawing = false;
  byID("trace").hidden = true;
  list([{ color: "red", text: `The engine stopped: ${reason}. Your code is kept. Press Run to try again.` }]);
  setBusy("");
}

/** @param {string} doing or "" */
function setBusy(doing) {
  byID("status").textContent = doing;
  byID("stop").hidden = !doing;
  byID("report").ariaBusy = String(Boolean(doing));
}

/** @param {"run" | "verify"} kind */
function begin(kind) {
  sent = editor.value;
  setBusy(!engine ? "Loading the engine…" : kind === "run" ? "Running…" : "Verifying…");
  send({ kind, job: ++job, file: setup.file, source: sent, interrupt: chosenInterrupt, actions: actions.value });
}

/** @param {Reply} reply */
function receive(reply) {
  if (reply.kind === "failed") {
    fail(reply.text);
  } else if (reply.kind === "picture") {
    drawing = false;
    draw(reply.picture);
    if (reply.picture.event !== scrubber.valueAsNumber) seek(scrubber.valueAsNumber);
  } else if (reply.job === job) {
    list(reply.findings);
    setBusy(reply.kind === "report" && reply.pending ? "Trying other cases…" : "");
    if (reply.kind === "report") showRun(reply);
  }
}

/** @param {Report} report */
function showRun(report) {
  interrupt.replaceChildren(...(report.interrupts ?? []).map((name) => new Option(name, name, false, name === report.interrupt)));
  interrupt.disabled = interrupt.length < 2;
  byID("stale").hidden = !report.stale;
  if (!report.stale) traced = sent;
  if (report.picture) {
    byID("trace").hidden = false;
    scrubber.max = String(report.picture.event);
    scrubber.value = scrubber.max;
    draw(report.picture);
  }
  if (!setup.exercise || report.pending || !report.judged) return;
  if (report.passes) saveItem(setup.place, "passed", sent);
  byID("passed").hidden = !report.passes;
  tellRoom(report.failure);
}

/** @param {string} failure */
function tellRoom(failure) {
  const done = loadItem(setup.place, "passed") !== null;
  parent.postMessage({ type: "reentry-status", status: done ? "done" : "working", failure: done ? "" : failure }, "*");
}

/** @param {Finding[]} findings */
function list(findings) {
  byID("report").replaceChildren(...findings.map(({ color, line, lead, text }) => {
    const item = Object.assign(document.createElement("li"), { className: color ?? "" });
    if (lead) {
      const label = Object.assign(document.createElement(line ? "button" : "b"), { textContent: `${lead}:` });
      if (line) label.addEventListener("click", () => goToLine(line, true));
      item.append(label, " ");
    }
    item.append(Object.assign(document.createElement("span"), { textContent: text }));
    return item;
  }));
}

/** @param {number} event */
function seek(event) {
  scrubber.value = String(event);
  if (drawing) return;
  drawing = true;
  send({ kind: "show", event: scrubber.valueAsNumber });
}

/** @param {Picture} picture */
function draw(picture) {
  byID("position").textContent = `event ${picture.event + 1}/${Number(scrubber.max) + 1}`;
  byID("sentence").textContent = picture.sentence;
  byID("panes").innerHTML = picture.panes;
  for (const row of /** @type {NodeListOf<HTMLElement>} */ (byID("panes").querySelectorAll(".follow"))) {
    row.parentElement?.scrollTo(0, row.offsetTop - row.parentElement.clientHeight / 2);
  }
  eventLine = picture.line;
  decorate();
  if (eventLine && document.activeElement !== editor) goToLine(eventLine, false);
}

/** Numbers the lines, and marks the event's unless the code has changed since the run. */
function decorate() {
  const count = editor.value.split("\n").length;
  byID("numbers").textContent = Array.from({ length: count }, (_, i) => i + 1).join("\n");
  byID("editor").style.cssText = `--lines: ${count}; --at: ${eventLine}`;
  byID("mark").hidden = !eventLine || editor.value !== traced;
}

/**
 * @param {number} line
 * @param {boolean} focus
 */
function goToLine(line, focus) {
  const box = byID("editor");
  const height = parseFloat(getComputedStyle(editor).lineHeight);
  if (focus) {
    const at = editor.value.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    editor.setSelectionRange(at, at);
    editor.focus({ preventScroll: true });
  }
  if (line * height < box.scrollTop + height || line * height > box.scrollTop + box.clientHeight - height) {
    box.scrollTop = line * height - box.clientHeight / 3;
  }
}

function edited() {
  byID("unsaved").hidden = saveItem(setup.place, "code", editor.value);
  decorate();
}

/** Shows what is stored, which another tab may have changed. */
function restore() {
  const carried = setup.continues ? loadItem(setup.continues, "passed") : null;
  const code = loadItem(setup.place, "code") ?? carried ?? setup.starter;
  if (editor.value !== code) editor.value = code;
  decorate();
  showHelp();
}

function showHelp() {
  byID("undo").hidden = loadItem(setup.place, "replaced") === null;
  if (!setup.exercise) return;
  const taken = Number(loadItem(setup.place, "hints"));
  hints.forEach((hint, i) => hint.toggleAttribute("hidden", i >= taken));
  byID("hint").hidden = taken >= hints.length;
}

/** @param {string} code replaces the editor's, which is kept for "Undo start over" unless it is the starter */
function replaceCode(code) {
  if (editor.value !== setup.starter) saveItem(setup.place, "replaced", editor.value);
  editor.value = code;
  edited();
  showHelp();
}

/** @type {Record<string, () => void>} */
const buttons = {
  run: () => begin("run"),
  verify: () => begin("verify"),
  stop() {
    job++;
    send({ kind: "stop" });
    list([{ text: "Stopped." }]);
    setBusy("");
  },
  back: () => seek(scrubber.valueAsNumber - 1),
  forward: () => seek(scrubber.valueAsNumber + 1),
  reset: () => replaceCode(setup.starter),
  undo: () => replaceCode(loadItem(setup.place, "replaced") ?? editor.value),
  hint() {
    saveItem(setup.place, "hints", String(Number(loadItem(setup.place, "hints")) + 1));
    showHelp();
  },
  download() {
    const href = URL.createObjectURL(new Blob([editor.value], { type: "text/javascript" }));
    Object.assign(document.createElement("a"), { href, download: setup.file }).click();
  },
};

await storageReady();
for (const [id, press] of Object.entries(buttons)) document.getElementById(id)?.addEventListener("click", press);
scrubber.addEventListener("input", () => seek(scrubber.valueAsNumber));
editor.addEventListener("input", edited);
editor.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
  const indent = /(?:^|\n)([ \t]*)[^\n]*$/.exec(editor.value.slice(0, editor.selectionStart))?.[1];
  if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault(); // which, unlike setRangeText, can be undone
});
interrupt.addEventListener("change", () => {
  chosenInterrupt = interrupt.value;
  begin("run");
});
addEventListener("keydown", (event) => {
  const shortcut = (event.ctrlKey || event.metaKey) && (event.key === "Enter" || event.key === "s");
  if (!shortcut && (event.target !== actions || event.key !== "Enter")) return;
  event.preventDefault();
  begin("run");
});
addEventListener("storage", ({ key }) => (key === itemKey(setup.place, "code") ? restore() : showHelp()));
addEventListener("pageshow", ({ persisted }) => persisted && restore());

document.body.classList.toggle("framed", parent !== window);
restore();
editor.disabled = false;
if (setup.line && editor.value === setup.starter) goToLine(setup.line, false);
if (setup.exercise) tellRoom("");
begin("run");
