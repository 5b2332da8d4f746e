/**
 * What a reader has done in one lesson.
 * @typedef {object} Progress
 * @property {string} at the ID of the beat that was shown last
 * @property {string[]} seen the IDs of beats
 * @property {Map<string, number>} guesses the option chosen, by question, or -1 if it was skipped
 * @property {Map<string, boolean>} marks whether that was right, once the run has said
 */

/** @param {string} place */
const storageKey = (place) => `reentry/1/${document.documentElement.dataset.pack}/${place}`;

/**
 * Wait for this before the first use of storage. If a page uses it before Chromium's
 * main process knows that the page has loaded, it reads nothing and its writes are
 * lost. The answer to any request, such as this one, comes after that moment.
 */
export async function storageReady() {
  await navigator.permissions?.query({ name: "persistent-storage" }).catch(() => {});
}

/**
 * @param {string} place
 * @returns {Progress}
 */
export function loadProgress(place) {
  try {
    const { at, seen, guesses, marks } = JSON.parse(localStorage.getItem(storageKey(place)) ?? "");
    return { at, seen: [...seen], guesses: new Map(guesses), marks: new Map(marks) };
  } catch {
    return noProgress(); // nothing is stored, or the browser allows no storage
  }
}

/** @returns {Progress} */
export function noProgress() {
  return { at: "", seen: [], guesses: new Map(), marks: new Map() };
}

/**
 * @param {string} place
 * @param {Progress} progress
 */
export function saveProgress(place, progress) {
  try {
    localStorage.setItem(storageKey(place), JSON.stringify({ ...progress, guesses: [...progress.guesses], marks: [...progress.marks] }));
  } catch {
    // Without storage, progress lasts as long as the page.
  }
}

/** @param {Progress} progress */
export function score({ marks }) {
  return marks.size ? `You predicted ${[...marks.values()].filter(Boolean).length} of ${marks.size}.` : "";
}

/** @param {string} id */
export function byID(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
