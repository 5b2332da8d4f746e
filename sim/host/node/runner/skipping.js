// A sealed job does not wait for its timers. They don't keep Node's event loop alive, and whenever
// it has nothing else to do, the clock jumps to the first. So a timer never beats an answer that is on its way.

import { AsyncResource } from "node:async_hooks";
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers";
import promises from "node:timers/promises";
import { latest, tellSoon, whenDry } from "./link.js";
import { intercept } from "./outside.js";
import { isStale, job, onJob, scope, storage } from "./scope.js";

const { setTimeout: setRealTimeout, clearTimeout: clearRealTimeout, setImmediate } = timers;

/** Beyond these a job waits in real time, so that an endless loop does not fill the trace. */
const [mostJumps, mostTime] = [5000, 24 * 60 * 60 * 1000];
/** Shorter jumps are added up before the engine's clock follows. */
const leastReported = 100;

/** The timers that are set, the first to fire first. @type {Timeout[]} */
let queue = [];
/** The time by which timers are ordered. It moves only when one fires. */
let now = 0;
let [jumps, skipped, lastID] = [0, 0, 0];
/** How far Date is ahead of what Go knows. */
export let unreported = 0;
/** What performance.now and hrtime add. It outlasts a job, since they never go back. */
let gained = 0;
/** Fires the first timer in real time, in case the event loop stays busy. @type {NodeJS.Timeout | undefined} */
let fallback;

/** A script ends when its event loop is empty, so its timers are real. */
const skips = () => Boolean(job.scratch && job.stepAPI);

/** Has the methods of Node's own. */
class Timeout {
  #id = ++lastID;
  #hasRef = true;
  #cleared = false;
  #delay;
  #repeats;
  #run;
  due = 0;

  /**
   * @param {Function} callback
   * @param {unknown} delay
   * @param {unknown[]} values
   * @param {boolean} repeats
   */
  constructor(callback, delay, values, repeats) {
    this.#delay = Number(delay) >= 1 && Number(delay) < 2 ** 31 ? Math.trunc(Number(delay)) : 1;
    this.#repeats = repeats;
    const resource = new AsyncResource("Timeout");
    this.#run = () => resource.runInAsyncScope(() => Reflect.apply(callback, this, values));
    this.refresh();
  }

  /** @param {Timeout} timer */
  static fire(timer) {
    now = timer.due;
    if (timer.#repeats) timer.refresh();
    else move(timer, false);
    timer.#run();
  }

  refresh() {
    this.due = now + this.#delay;
    move(this, !this.#cleared && !isStale());
    return this;
  }

  close() {
    this.#cleared = true;
    move(this, false);
    return this;
  }

  ref() {
    this.#hasRef = true;
    return this;
  }

  unref() {
    this.#hasRef = false;
    return this;
  }

  hasRef() {
    return this.#hasRef;
  }

  [Symbol.toPrimitive]() {
    return this.#id;
  }

  [Symbol.dispose]() {
    this.close();
  }
}

/**
 * Takes a timer out of the queue, and may put it back at its place.
 * @param {Timeout} timer
 * @param {boolean} isSet
 */
function move(timer, isSet) {
  const [first] = queue;
  const at = queue.indexOf(timer);
  if (at >= 0) queue.splice(at, 1);
  if (isSet) queue.splice(queue.findLastIndex((other) => other.due <= timer.due) + 1, 0, timer);
  if (queue[0] === first && first !== timer) return;
  clearRealTimeout(fallback);
  if (queue.length > 0) fallback = setRealTimeout(() => Timeout.fire(queue[0]), queue[0].due - now).unref();
}

/** @param {number} time in milliseconds */
function jump(time) {
  skipped += time;
  gained += time;
  if ((unreported += time) < leastReported || job.searches) return;
  tellSoon("skipped", unreported);
  latest.skew += unreported; // as Go's next message will have it
  unreported = 0;
}

/** @type {(() => void) | undefined} */
let onStuck;

/**
 * Watches one try of the search for mock values, which begins with no timers and the job's own time.
 * @param {() => void} end is called if the try waits for nothing, polls on and on, or takes too long
 * @returns {() => void} stops watching
 */
export function watchTry(end) {
  const mostRealTime = 1000;
  restart();
  onStuck = end;
  const timer = setRealTimeout(end, mostRealTime).unref();
  return () => {
    onStuck = undefined;
    clearRealTimeout(timer);
  };
}

whenDry(() => {
  const mostInATry = 100;
  if (onStuck && (jumps >= mostInATry || !queue.some((timer) => timer.hasRef()))) return Boolean(setImmediate(onStuck));
  if (!queue.some((timer) => timer.hasRef())) return false;
  const [first] = queue;
  if (++jumps > mostJumps || skipped + first.due - now > mostTime) return Boolean(onStuck ? setImmediate(onStuck) : fallback?.ref());
  setImmediate(() => {
    if (queue[0] !== first) return;
    jump(first.due - now);
    Timeout.fire(first);
  });
  return true;
});

export function clearSkippedTimers() {
  queue = [];
  clearRealTimeout(fallback);
}

let reads = 0;
/** @type {unknown} */
let reader;

/** Speeds up a loop that does nothing but watch the clock. */
export function noteClockRead() {
  const mostReads = 20_000;
  if (!skips()) return;
  if (reader !== scope()) [reader, reads] = [scope(), 0];
  if (++reads > mostReads && reads % leastReported === 0 && jumps++ < mostJumps) jump(leastReported);
}

function restart() {
  clearSkippedTimers();
  [jumps, skipped, unreported] = [0, 0, 0];
}

onJob(() => {
  restart();
  onStuck = undefined;
  if (skips()) replaceTheRest();
});

for (const owner of [globalThis, timers]) {
  for (const kind of ["Timeout", "Interval"]) {
    intercept(owner, `set${kind}`, (set, _, [callback, delay, ...values]) =>
      skips() && typeof callback === "function" ? new Timeout(callback, delay, values, kind === "Interval") : set(callback, delay, ...values),
    );
    intercept(owner, `clear${kind}`, (clear, _, [given]) => {
      const timer = typeof given === "object" ? given : queue.find((timer) => Number(timer) === Number(given));
      return void (timer instanceof Timeout ? timer.close() : clear(given));
    });
  }
}

/**
 * As setTimeout of node:timers/promises.
 * @param {unknown} delay
 * @param {unknown} [value]
 * @param {{signal?: AbortSignal, ref?: boolean}} [options]
 */
function pause(delay, value, { signal, ref = true } = {}) {
  return new Promise((resolve, reject) => {
    const abort = () => {
      timer.close();
      reject(Object.assign(new Error("The operation was aborted", { cause: signal?.reason }), { name: "AbortError", code: "ABORT_ERR" }));
    };
    const timer = new Timeout(() => (signal?.removeEventListener("abort", abort), resolve(value)), delay, [], false);
    if (!ref) timer.unref();
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** The runner's own code is in no scope, and measures real time. */
const gain = () => (storage.getStore() ? gained : 0);

let replaced = false;

/** These cost time to load, and a process has only sealed jobs, or none. */
function replaceTheRest() {
  if (replaced) return;
  replaced = true;
  /** @type {(object: object, name: string, replacement: (...values: any[]) => unknown) => void} */
  const replace = (object, name, replacement) =>
    intercept(object, name, (method, self, values) => Reflect.apply(skips() ? replacement : method, self, values));
  replace(promises, "setTimeout", pause);
  replace(promises.scheduler, "wait", (delay, options) => pause(delay, undefined, options));
  replace(promises, "setInterval", async function* (delay, value, options) {
    for (;;) yield await pause(delay, value, options);
  });
  replace(AbortSignal, "timeout", (delay) => {
    const controller = new AbortController();
    const abort = () => controller.abort(new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    new Timeout(abort, delay, [], false).unref();
    return controller.signal;
  });
  intercept(performance, "now", (read, self) => (noteClockRead(), read.call(self) + gain()));
  intercept(process, "uptime", (read) => read() + gain() / 1000);
  intercept(process.hrtime, "bigint", (read) => read() + BigInt(gain()) * 1_000_000n);
  intercept(process, "hrtime", (_read, _self, [[seconds, nanoseconds] = [0, 0]]) => {
    const time = process.hrtime.bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanoseconds);
    return [Number(time / 1_000_000_000n), Number(time % 1_000_000_000n)];
  });
  syncBuiltinESMExports();
}
