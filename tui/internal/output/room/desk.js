// Shows a slide's exercises in a frame, and tells the room how this attendee is doing.
// The browser keeps that state, so its tabs agree and a restarted room gets it again.

/**
 * @typedef {{id: string, exercises: {title: string, file: string}[]}} Practice
 * @typedef {{done: string[], failure: string, asking: boolean}} Work
 */

const longestFailure = 200; // the room's limit
const timeoutMs = 15_000;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const nameField = /** @type {HTMLInputElement} */ (element("name"));

/** @type {Practice | undefined} */
let practice;
let ready = false;
let shownFile = "";
/** @type {HTMLIFrameElement | undefined} */
let frame;
let unsent = false;
let sending = false;
let refusal = "";

/** @type {{name: string, work: Record<string, Work>}} */
let state = { name: "", work: {} };
const storageKey = `reentry-room:${location.pathname}`;

function load() {
  try {
    state = JSON.parse(localStorage.getItem(storageKey) ?? "null") ?? state;
  } catch {
    // Without storage, the state lasts as long as the page.
  }
  nameField.value = state.name;
}

/** @param {Practice} on */
const workOn = (on) => (state.work[on.id] ??= { done: [], failure: "", asking: false });

/** @param {Practice} on */
const remaining = (on) => on.exercises.filter(({ file }) => !workOn(on).done.includes(file));

/** @param {Partial<Work>} changes */
function update(changes) {
  if (!practice) return;
  Object.assign(workOn(practice), changes);
  state.name = nameField.value.trim() || state.name;
  try {
    localStorage.setItem(storageKey, JSON.stringify(state));
  } catch {
    // As in load.
  }
  void report();
}

/** Sends one status at a time, so that the newest counts, until the room has answered. */
async function report() {
  unsent = true;
  draw();
  if (sending) return;
  sending = true;
  while (unsent && practice) {
    unsent = false;
    const { failure, asking } = workOn(practice);
    const status = remaining(practice).length > 0 ? "working" : "done";
    const body = new URLSearchParams({ practice: practice.id, name: state.name, status, failure, asking: String(asking) });
    try {
      const response = await fetch("status", { method: "POST", body, signal: AbortSignal.timeout?.(timeoutMs) });
      const reply = await response.text();
      refusal = response.ok ? "" : reply;
    } catch {
      unsent = true;
      await new Promise((resume) => setTimeout(resume, 500 + Math.random() * 2000));
    }
  }
  sending = false;
  draw();
}

function draw() {
  element("desk").hidden = !practice;
  if (!practice) return;
  const { done, asking } = workOn(practice);
  practice.exercises.forEach(({ title, file }, i) => {
    const button = element("exercises").children[i];
    if (!button) return;
    button.textContent = (done.includes(file) ? "✓ " : "") + title;
    button.setAttribute("aria-current", String(file === shownFile));
  });
  element("ask").textContent = asking ? "I no longer need help" : "Ask for help";
  nameField.required = !asking;
  const waiting = unsent || sending ? "Telling the speaker…" : "The speaker can see that you need help.";
  const next = done.includes(shownFile) && remaining(practice).length > 0 ? "Done. Now choose the next exercise." : "";
  element("standing").textContent = refusal || (asking ? waiting : next);
}

/** @param {string} file is empty to show no exercise */
function openExercise(file) {
  if (file === shownFile) return;
  shownFile = file;
  frame?.remove();
  frame = file ? Object.assign(document.createElement("iframe"), { title: "The exercise", src: `files/${encodeURIComponent(file)}` }) : undefined;
  if (frame) element("desk").append(frame);
  draw();
}

/** @param {{practice?: Practice, unready?: string}} slide */
function show(slide) {
  element("unready").textContent = slide.unready ?? "";
  if (JSON.stringify(slide.practice) === JSON.stringify(practice) && ready === !slide.unready) return;
  practice = slide.practice;
  ready = !slide.unready;
  const exercises = (ready && practice?.exercises) || [];
  element("exercises").replaceChildren(
    ...exercises.map(({ file }) => Object.assign(document.createElement("button"), { type: "button", onclick: () => openExercise(file) })),
  );
  openExercise(ready && practice ? (remaining(practice)[0] ?? exercises[0]).file : "");
  void report();
}

addEventListener("slide", (event) => show(/** @type {CustomEvent} */ (event).detail));
addEventListener("joined", report);
addEventListener("storage", ({ key }) => {
  if (key !== storageKey) return;
  load();
  draw();
});
addEventListener("message", ({ source, data }) => {
  if (!practice || source !== frame?.contentWindow || data?.type !== "reentry-status") return;
  const { done } = workOn(practice);
  // An exercise stays done when its page is opened again, or its answer is edited.
  if (done.includes(shownFile)) return;
  if (data.status === "done") update({ done: [...done, shownFile], failure: "", asking: false });
  else update({ failure: [...String(data.failure ?? "")].slice(0, longestFailure).join("") });
});
nameField.addEventListener("change", () => update({}));
element("help").addEventListener("submit", (event) => {
  event.preventDefault();
  if (!practice) return;
  const asking = !workOn(practice).asking;
  nameField.value = nameField.value.trim();
  if (!asking || nameField.reportValidity()) update({ asking });
});
load();
