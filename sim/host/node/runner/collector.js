// Watches promises with V8's FinalizationRegistry, and forces its collections.

import { handle, loopTurned, tellSoon } from "./link.js";
import { job, onJob } from "./scope.js";
import { lazily } from "./surroundings.js";

/** Those that are not finalized, if their holders will be asked for. @type {Map<number, WeakRef<object>>} */
export const survivors = new Map();

/** Those that Go has yet to be told of. @type {number[]} */
const finalized = [];

const registry = new FinalizationRegistry((/** @type {number} */ number) => {
  survivors.delete(number);
  if (finalized.push(number) === 1) queueMicrotask(() => tellSoon("finalized", finalized.splice(0)));
});

let promises = 0;

/**
 * @param {object} promise
 * @returns {number} what Go knows it by
 */
export function track(promise) {
  promises++;
  if (job.collects) registry.register(promise, promises);
  if (job.collects && job.holders) survivors.set(promises, new WeakRef(promise));
  return promises;
}

/** @type {(() => void) | undefined} */
let collector;

// With --expose-gc on its command line, Node would compile its own code anew as it starts.
function gc() {
  if (!collector) require("node:v8").setFlagsFromString("--expose-gc");
  collector ??= require("node:vm").runInNewContext("gc");
  collector?.();
}

lazily(globalThis, "gc", () => gc);

onJob(() => survivors.clear());

handle("collect", async () => {
  await loopTurned(); // a WeakRef keeps its target until then
  gc();
  // V8 calls each registry in a task of its own.
  for (let turn = 0; turn < 8; turn++) await loopTurned();
});
