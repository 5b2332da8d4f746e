/**
 * What is kept for an exercise, or for the playground. Each has a key of its own, so that
 * one tab's change never undoes another's. The keys are a stored format.
 * - code: the editor's text, once the learner has changed it
 * - passed: the latest answer that passed
 * - replaced: the code that "Start over" replaced
 * - hints: how many were taken
 * @typedef {"code" | "passed" | "replaced" | "hints"} Item
 */

/** @type {Map<string, string>} */
const unsavedItems = new Map();

/**
 * @param {string} place an exercise's ID, or "playground"
 * @param {Item} item
 */
export const itemKey = (place, item) => `reentry/editor/1/${document.documentElement.dataset.pack}/${place}/${item}`;

/**
 * @param {string} place
 * @param {Item} item
 * @returns {string | null}
 */
export function loadItem(place, item) {
  const key = itemKey(place, item);
  try {
    return unsavedItems.get(key) ?? localStorage.getItem(key);
  } catch {
    return null; // the browser allows no storage
  }
}

/**
 * Reports whether the value will outlast the page.
 * @param {string} place
 * @param {Item} item
 * @param {string} value
 */
export function saveItem(place, item, value) {
  const key = itemKey(place, item);
  try {
    localStorage.setItem(key, value);
    unsavedItems.delete(key);
    return true;
  } catch {
    unsavedItems.set(key, value);
    return false;
  }
}
