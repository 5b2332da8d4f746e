/**
 * What a reader has done in one lesson.
 * @typedef {object} Progress
 * @property {string} at the ID of the beat that was shown last
 * @property {number} time when that was, or 0 if the page did not store it
 * @property {string[]} seen the IDs of beats, each starting with its lesson's and a slash
 * @property {Map<string, number>} guesses the first option chosen, by question, or -1 if it was skipped
 * @property {Map<string, boolean>} marks whether that was right, once the run has said
 */

/**
 * Progress that the browser refused to store, which lasts as long as the page.
 * @type {Map<string, Progress>}
 */
const unstored = new Map();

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
    const { at, time = 0, seen, guesses, marks } = JSON.parse(localStorage.getItem(storageKey(place)) ?? "");
    return unstored.get(place) ?? { at, time, seen: [...seen], guesses: new Map(guesses), marks: new Map(marks) };
  } catch { // nothing is stored, or the browser allows no storage
    return unstored.get(place) ?? { at: "", time: 0, seen: [], guesses: new Map(), marks: new Map() };
  }
}

/**
 * Changes what is stored now, and not a copy from earlier, since another tab may have added to it.
 * @param {string} place
 * @param {(progress: Progress) => void} change
 */
export function updateProgress(place, change) {
  const progress = loadProgress(place);
  change(progress);
  try {
    localStorage.setItem(storageKey(place), JSON.stringify({ ...progress, guesses: [...progress.guesses], marks: [...progress.marks] }));
    unstored.delete(place);
  } catch {
    unstored.set(place, progress);
  }
  return progress;
}

/**
 * Returns which beats the reader has seen, and the one to open: where they left, or the first if they finished.
 * @param {Progress} progress
 * @param {string[][]} beats for each, its ID and then those of the beats that it replaced, maybe in other lessons
 */
export function standing(progress, beats) {
  /** @param {string} id */
  const sawFormer = (id) => progress.seen.includes(id) || loadProgress(id.split("/")[0]).seen.includes(id);
  const seen = beats.map(([id, ...former]) => progress.seen.includes(id) || former.some(sawFormer));
  const exact = beats.findIndex(([id]) => id === progress.at);
  const left = exact < 0 ? beats.findIndex((ids) => ids.includes(progress.at)) : exact;
  const done = !seen.includes(false);
  return { seen, done, resume: done && left === beats.length - 1 ? 0 : left < 0 ? Math.max(seen.indexOf(false), 0) : left };
}

/** @param {Progress} progress */
export function score({ marks }) {
  return marks.size ? `You predicted ${[...marks.values()].filter(Boolean).length} of ${marks.size}.` : "";
}

/** @param {string} id */
export function byID(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
