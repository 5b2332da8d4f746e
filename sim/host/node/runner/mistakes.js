// Notices where a step gives the workflow something other than what its function returned or threw.

import { tell } from "./link.js";
import { programName } from "./program.js";
import { job, onJob, scope, stackHere } from "./scope.js";
import { steps } from "./steps.js";

/** @typedef {{key: string, parent?: Path}} Path */

/** @typedef {{path: Path, lost: string}} Fragile is a part of a result that JSON does not keep. */

/**
 * Returns one such part for each kind and property name. It runs no getter.
 * @param {unknown} result
 */
export function fragileParts(result) {
  /** @type {Map<string, Fragile>} */
  const parts = new Map();
  const seen = new Set();
  /** @type {{value: unknown, path: Path, inArray?: boolean}[]} */
  const queue = [{ value: result, path: { key: "" } }];
  for (const { value, path, inArray } of queue) {
    const lost = lossOf(value, inArray);
    if (lost) parts.set(inArray ? lost : `${lost} ${path.key}`, { path, lost });
    if (lost || typeof value !== "object" || value === null || seen.has(value) || "toJSON" in value) continue;
    seen.add(value);
    for (const key of Object.keys(value)) {
      const property = Object.getOwnPropertyDescriptor(value, key);
      if (property && !property.get) queue.push({ value: property.value, path: { key, parent: path }, inArray: Array.isArray(value) });
    }
  }
  return [...parts.values()];
}

/** @type {(value: unknown, inArray?: boolean) => string} */
const lossOf = (value, inArray) =>
  typeof value === "bigint" ? "a BigInt" : inArray && value === undefined ? "undefined in an array" : steps.lossOf(value);

/**
 * Names the first of the parts that the workflow did not get back. Middleware may have restored them.
 * @param {Fragile[]} parts
 * @param {unknown} received
 */
export function firstLost(parts, received) {
  return parts.find(({ path, lost }) => {
    const keys = [];
    for (let at = path; at.parent; at = at.parent) keys.push(at.key);
    const value = keys.reduceRight((owner, key) => Object(owner)[key], received);
    return value === undefined ? lost !== "undefined in an array" : lossOf(value) !== lost;
  })?.lost;
}

/** What steps have thrown, by their ID and the message. @type {Map<string, {step?: string, repeat?: number, classes: string[]}>} */
const thrownBy = new Map();
onJob(() => thrownBy.clear());

/** The step that each of a plain workflow's errors came from. Inngest's have it as `stepId`. @type {WeakMap<object, string>} */
export const savedErrors = new WeakMap();

const isOrdinaryInstance = Function.prototype[Symbol.hasInstance];

/**
 * Reports whether the code around an `instanceof` also tests something that the saved error has kept.
 * @param {Error} error
 * @param {string} className
 * @param {number} line in the bundle, where a condition takes one line
 */
function isTestedOtherwise(error, className, line) {
  const lines = job.code.split("\n");
  const nearby = lines.slice(Math.max(line - 4, 0), line + 3).join("\n");
  const names = [JSON.stringify(error.name), ...(error.name === className ? [`${className}.name`] : [])];
  const testsName = error.name !== "Error" && /\bname\b/.test(nearby) && names.some((name) => nearby.includes(name));
  const alternatives = lines[line - 1].split("||");
  const testsMessage = (/** @type {string} */ test) =>
    /\.message\b/.test(test) && [...test.matchAll(/"([^"]+)"|\/([\w ]+)\//g)].some(([, text, words]) => error.message.includes(text ?? words));
  return testsName || (alternatives.length > 1 && alternatives.some(testsMessage));
}

/**
 * Stands in for `instanceof`. Classes are compared by name, since each run may define its own.
 * @this {Function}
 * @param {unknown} value
 */
function hasInstance(value) {
  if (isOrdinaryInstance.call(this, value)) return true;
  if (!isOrdinaryInstance.call(Error, value)) return false;
  const error = /** @type {Error & {stepId?: string}} */ (value);
  const thrown = thrownBy.get(`${savedErrors.get(error) ?? error.stepId}\n${error.message}`);
  if (thrown?.classes.includes(this.name)) {
    const stack = stackHere(2);
    const line = Number(stack.split("\n")[2]?.split(`${programName}:`)[1]?.split(":")[0]);
    if (line && !isTestedOtherwise(error, this.name, line)) tell("errorIdentity", { ...scope(), step: thrown.step, repeat: thrown.repeat, stack, text: this.name });
  }
  return false;
}

/**
 * Watches for an `instanceof` that would have matched what the current step has thrown.
 * @param {string} id the step's, as its saved error will have it
 * @param {unknown} thrown
 */
export function noteThrown(id, thrown) {
  if (typeof thrown !== "object" || thrown === null) return;
  const { step, repeat } = scope();
  thrownBy.set(`${id}\n${steps.message(thrown)}`, { step, repeat, classes: steps.classesOf(thrown) });
  // A class inherits the test from Error, unless it was made without `extends`.
  for (const kind of [Error, thrown.constructor]) {
    if (kind !== Object && kind?.[Symbol.hasInstance] === isOrdinaryInstance) {
      Reflect.defineProperty(kind, Symbol.hasInstance, { value: hasInstance, configurable: true, writable: true });
    }
  }
}
