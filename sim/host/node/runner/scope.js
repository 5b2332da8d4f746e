// Which job is being done, and on whose behalf code runs.

import { AsyncLocalStorage } from "node:async_hooks";
import { handle, latest, silenceWhen } from "./link.js";

/**
 * @typedef {object} Job
 * @property {string} code the user's files, bundled
 * @property {boolean} isModule
 * @property {string} entry
 * @property {string} dir
 * @property {string} stepAPI empty for a script
 * @property {number[] | null} seed for Math.random
 * @property {boolean} offline
 * @property {string} scratch if not empty, the job is sealed, and writes only in this folder
 * @property {import("../../../mock/script/calls.js").World} mocks of a sealed job
 * @property {boolean} searches whether it searches for mock values, instead of running the workflow
 * @property {boolean} stays whether the process may get another job
 * @property {boolean} collects
 * @property {boolean} holders
 * @property {boolean} tasks whether timers are recorded
 */

/** @typedef {{ run: number, step?: string, repeat?: number, function?: string }} Scope */

export let job = /** @type {Job} */ ({});

/** Node keeps one on each promise, where console.log would print any field that is not private. */
class Context {
  #job = job;
  #scope;

  /** @param {Scope} scope */
  constructor(scope) {
    this.#scope = scope;
  }

  get scope() {
    return this.#scope;
  }

  get isStale() {
    return this.#job !== job;
  }
}

/** @type {AsyncLocalStorage<Context>} */
export const storage = new AsyncLocalStorage();
const outside = { run: -1 };

/** @type {(() => void)[]} */
const resets = [];

/** @param {() => void} reset is called as each job begins */
export function onJob(reset) {
  resets.push(reset);
}

/** Whether the code that is running was set off by a job that is over. */
export const isStale = () => storage.getStore()?.isStale ?? false;

/** @returns {Scope} */
export const scope = () => storage.getStore()?.scope ?? outside;

/**
 * Runs fn, and all that it sets off, in a scope.
 * @template T
 * @param {Scope} scope
 * @param {() => T} fn
 */
export const within = (scope, fn) => storage.run(new Context(scope), fn);

/** @param {number} depth how many calls it takes to reach the user's code from here */
export function stackHere(depth) {
  const limit = Error.stackTraceLimit;
  const holder = { stack: "" };
  Error.stackTraceLimit = latest.deep ? 100 : depth;
  Error.captureStackTrace(holder, stackHere);
  Error.stackTraceLimit = limit;
  return String(holder.stack);
}

export const origin = (depth = 24) => ({ ...scope(), stack: stackHere(depth) });

silenceWhen(isStale);

/** Makes all code stale that is still to run. */
export function endJob() {
  job = { ...job };
}

handle("begin", (/** @type {Job} */ next) => {
  job = next;
  outside.run = job.stepAPI ? -1 : 0;
  for (const reset of resets) reset();
});
