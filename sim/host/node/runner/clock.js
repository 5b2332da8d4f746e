// Time and chance: Date follows the engine's clock, Math.random verify's seed,
// and the timers that the program sets are followed.

import { handle, latest, tell } from "./link.js";
import { intercept } from "./outside.js";
import { job, onJob, origin } from "./scope.js";
import { clearSkippedTimers, noteClockRead, unreported } from "./skipping.js";

const realNow = Date.now;
Date.now = () => (noteClockRead(), realNow() + latest.skew + unreported);
Date.prototype.constructor = new Proxy(Date, {
  construct: (date, values, kind) => Reflect.construct(date, values.length ? values : [date.now()], kind),
  apply: (date) => String(new date(date.now())),
});
Reflect.set(globalThis, "Date", Date.prototype.constructor);

const { random } = Math;
let [a, b, c, counter] = [0, 0, 0, 0];

/** It is one function for all jobs, since a package that stays loaded may hold on to it. */
function seeded() {
  const sum = (a + b + counter++) | 0;
  [a, b, c] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + sum) | 0];
  return (sum >>> 0) / 2 ** 32;
}

onJob(() => {
  Math.random = job.seed ? seeded : random;
  if (job.seed) [a, b, c, counter] = job.seed;
});

/**
 * @typedef {object} Timer
 * @property {ReturnType<typeof origin>} from
 * @property {number} order among all timers
 * @property {boolean} repeats
 * @property {number} due in milliseconds, on a clock that moves only when a timer fires
 * @property {number} task its number in the trace while it is queued, or 0
 * @property {() => void} clear
 */

/** The program's timers that are still to fire. @type {Map<{ hasRef(): boolean }, Timer>} */
export const timers = new Map();

/** Each is called when a timer is cleared, and with the timer and its wait when one fires. @type {((fired?: Timer, wait?: number) => void)[]} */
export const timerWatchers = [];

const mostTasks = 100_000;
let tasks = 0;
let timerClock = 0;
export let timersSet = 0;

/** The caller's origin, if that is the user's own code and not a package's. */
function ownOrigin() {
  const from = origin(12);
  return from.stack.split("\n", 5)[4]?.includes("reentry:program") ? from : undefined;
}

/**
 * @param {Timer["from"]} from
 * @param {string} state
 * @param {string} text
 */
function queued(from, state, text) {
  if (!job.tasks || tasks >= mostTasks) return 0;
  tell("task", { ...from, kind: "task_queued", number: ++tasks, state, text });
  return tasks;
}

/**
 * @param {number} number
 * @param {string} kind
 */
function left(number, kind) {
  if (number) tell("task", { kind, number });
}

/** @param {{ hasRef(): boolean }} handle */
function drop(handle) {
  left(timers.get(handle)?.task ?? 0, "task_drop");
  if (timers.delete(handle)) timerWatchers.forEach((watcher) => watcher());
}

/** Each clears a timer that is not among the program's own. @type {(() => void)[]} */
const clearings = [];

/**
 * @param {unknown} handle
 * @param {Function} clear
 */
function unlisted(handle, clear) {
  if (job.stays) clearings.push(() => clear(handle));
  return handle;
}

for (const kind of ["Timeout", "Interval", "Immediate"]) {
  const name = `set${kind}`;
  const clear = Reflect.get(globalThis, `clear${kind}`);
  intercept(require("node:timers"), name, (set, _, values) => unlisted(set(...values), clear));
  /** @type {ProxyHandler<Function>} */
  const setting = {
    apply(set, _, [callback, ...rest]) {
      const from = ownOrigin();
      if (!from || typeof callback !== "function") return unlisted(set(callback, ...rest), clear);
      const text = kind === "Immediate" ? name : `${name} ${Number(rest[0]) || 0} ms`;
      const repeats = kind === "Interval";
      const delay = kind === "Immediate" ? 0 : Math.max(1, Math.trunc(Number(rest[0])) || 0);
      const timer = { from, order: ++timersSet, repeats, due: timerClock + delay, task: queued(from, "timer", text), clear: () => clear(handle) };
      const handle = set(
        (/** @type {unknown[]} */ ...values) => {
          const wait = Math.max(0, timer.due - timerClock);
          timerClock += wait;
          timer.due = timerClock + delay;
          timerWatchers.forEach((watcher) => watcher(timer, wait));
          left(timer.task, "task_run");
          timer.task = 0;
          if (!repeats) timers.delete(handle);
          Reflect.apply(callback, handle, values);
          if (timers.has(handle)) timer.task = queued(from, "timer", text);
        },
        ...rest,
      );
      timers.set(handle, timer);
      return handle;
    },
  };
  Reflect.set(globalThis, name, new Proxy(Reflect.get(globalThis, name), setting));
  Reflect.set(globalThis, `clear${kind}`, (/** @type {{ hasRef(): boolean }} */ handle) => {
    drop(handle);
    clear(handle);
  });
}

for (const [object, name] of /** @type {const} */ ([
  [globalThis, "queueMicrotask"],
  [process, "nextTick"],
])) {
  const text = object === process ? `process.${name}` : name;
  /** @type {ProxyHandler<Function>} */
  const queueing = {
    apply(queue, _, [callback, ...values]) {
      const from = job.tasks && typeof callback === "function" && ownOrigin();
      if (!from) return queue(callback, ...values);
      const task = queued(from, "microtask", text);
      queue(() => {
        left(task, "task_run");
        callback(...values);
      });
    },
  };
  Reflect.set(object, name, new Proxy(Reflect.get(object, name), queueing));
}

/** @param {(handle: { hasRef(): boolean }) => void} forget */
function clearAll(forget) {
  for (const [handle, timer] of timers) {
    timer.clear();
    forget(handle);
  }
}

handle("end", () => clearAll(drop));

/** Clears every timer that a job has left, also those of packages. */
export function clearTimers() {
  clearAll((handle) => timers.delete(handle));
  for (const clear of clearings.splice(0)) clear();
  clearSkippedTimers();
  tasks = 0;
}
