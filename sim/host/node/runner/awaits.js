// Follows the awaits that a warning may depend on. Go writes a probe into each of them.

import { inspect, types } from "node:util";
import { tellSoon } from "./link.js";
import { onJob, scope } from "./scope.js";

/** @typedef {{ index: number, run: number }} Await */

/** @type {Set<Await>} */
const suspended = new Set();

/** A callback on the promise would cut V8's async stack traces short. @type {WeakMap<object, Await[]>} */
const awaitsOn = new WeakMap();
let isHooked = false;

onJob(() => suspended.clear());

/**
 * @param {unknown} value
 * @returns {value is Promise<unknown>}
 */
export const isPending = (value) =>
  types.isPromise(value) && /^[^{]*\{\s*<pending>/.test(inspect(value, { depth: 0, customInspect: false, colors: false }));

/** @param {object} promise */
const resume = (promise) => awaitsOn.get(promise)?.forEach((waiting) => suspended.delete(waiting));

/**
 * @param {number} index of the await, or -1 when a script enters its own workflow
 * @param {unknown} [operand]
 */
function probe(index, operand) {
  if (index < 0) tellSoon("entered");
  const { run, step } = scope();
  if (step !== undefined || !isPending(operand)) return operand;
  if (!isHooked) require("node:v8").promiseHooks.onSettled(resume);
  isHooked = true;
  const waiting = { index, run };
  suspended.add(waiting);
  awaitsOn.set(operand, [...(awaitsOn.get(operand) ?? []), waiting]);
  return operand;
}

Reflect.set(globalThis, Symbol.for("reentry.await"), probe);

/**
 * @param {number} run
 * @returns {number[]} the indexes of its awaits that have not resumed
 */
export const suspendedIn = (run) => [...suspended].filter((waiting) => waiting.run === run).map(({ index }) => index);
