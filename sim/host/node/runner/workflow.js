// Turns what Go decides about a plain workflow's steps into promises.

import { isPending, suspendedIn } from "./awaits.js";
import { timers, timersSet, timerWatchers } from "./clock.js";
import { track } from "./collector.js";
import { rejectionTakers, stackOf } from "./endings.js";
import { ask, handle, loopTurned, microtasksDone, tell, tellSoon } from "./link.js";
import { noteThrown, savedErrors } from "./mistakes.js";
import { program } from "./program.js";
import { isStale, onJob, scope, stackHere, within } from "./scope.js";
import { steps } from "./steps.js";

/** @typedef {{ id: string, stack: string, event?: string, isWait?: boolean, length?: number }} Asked */

/** @typedef {{ as: string, text: string }} Settlement */

/**
 * @typedef {object} Step
 * @property {Asked} asked
 * @property {(() => unknown) | undefined} fn
 * @property {{ heard: boolean }} audience
 * @property {Promise<unknown>} promise
 * @property {(value: unknown) => void} resolve
 * @property {(reason: unknown) => void} reject
 */

/**
 * The current run. The whole object is dropped when the run ends, so that its promises can be collected.
 * @typedef {object} Run
 * @property {number} number
 * @property {Map<number, Step>} steps
 * @property {Set<Step["asked"]>} unyielded
 * @property {Step[]} interrupted
 * @property {Set<Promise<unknown>>} uncaught the promises that hold the interrupt, and have no handler
 * @property {{ result: unknown, entrants: unknown, lastTimer: number }[]} contests calls of Promise.race, any and all
 * @property {Map<unknown, number>} failures the number of a step's promise, by the error that it was rejected with
 */

/** @type {Run | undefined} */
let run;
/** @type {WeakSet<object>} */
const interrupts = new WeakSet();
let wake = () => {};
/** Go is waiting for a task, and none of the run's own timers has fired. */
let isTurning = false;

onJob(() => {
  run = undefined;
  isTurning = false;
});

/** Returns the run that the executing code belongs to, or undefined if that run is over. */
const ownRun = () => (run?.number === scope().run && !isStale() ? run : undefined);

/**
 * @param {unknown} thrown
 * @returns {boolean} whether it is an interrupt, or an AggregateError from Promise.any that contains one
 */
const isInterrupt = (thrown) => interrupts.has(Object(thrown)) || (thrown instanceof AggregateError && thrown.errors.some(isInterrupt));

rejectionTakers.push((reason, promise) => {
  const own = ownRun();
  if (own && isInterrupt(reason)) own.uncaught.add(promise);
  if (own?.failures.has(reason)) tellSoon("unhandled", own.failures.get(reason));
  return isInterrupt(reason);
});
process.on("rejectionHandled", (promise) => run?.uncaught.delete(promise));

/** @type {WeakSet<object>} */
const watched = new WeakSet();

/** Wraps the built-ins that can settle before all of their inputs do. The reset between jobs unwraps them. */
function watchContests() {
  for (const name of /** @type {const} */ (["race", "any", "all"])) {
    if (watched.has(Promise[name])) continue;
    /** @type {ProxyHandler<Function>} */
    const watching = {
      apply(contest, kind, values) {
        const result = Reflect.apply(contest, kind, values);
        if (scope().step === undefined) ownRun()?.contests.push({ result, entrants: values[0], lastTimer: timersSet });
        return result;
      },
    };
    Reflect.set(Promise, name, new Proxy(Promise[name], watching));
    watched.add(Promise[name]);
  }
}

/**
 * Detects whether anything waits for a promise: both await and then() read its constructor first.
 * @param {Promise<unknown>} promise
 */
function audienceOf(promise) {
  const audience = { heard: false };
  Object.defineProperty(promise, "constructor", { get: () => ((audience.heard = true), Promise) });
  return audience;
}

/**
 * @param {Asked} asked
 * @param {Step["fn"]} fn
 * @param {number} number the number of the run whose step object was used
 */
function promiseFor(asked, fn, number) {
  const step = /** @type {Step} */ ({ asked, fn });
  step.promise = new Promise((resolve, reject) => Object.assign(step, { resolve, reject }));
  if (run?.number !== number || isStale()) return step.promise;
  step.promise.catch(() => {}); // the workflow may await it later, or be interrupted first
  step.audience = audienceOf(step.promise);
  const promise = track(step.promise);
  run.steps.set(promise, step);
  if (isTurning) tellSoon("wokenFromOutside");
  tellSoon("ask", { ...asked, promise });
  wake();
  return step.promise;
}

/**
 * @param {string} input
 * @param {(asked: Asked, fn: Step["fn"]) => unknown} answer
 */
function stepObject(input, answer) {
  /** @type {(options: Omit<Asked, "stack">, fn?: Step["fn"]) => unknown} */
  const call = (options, fn) => {
    const asked = { ...options, stack: stackHere(options.isWait ? 4 : 3) };
    if (scope().step !== undefined) throw new Error(String(ask("nested", asked)));
    return answer(asked, fn);
  };
  return steps.newStepObject(
    (/** @type {unknown} */ given, /** @type {Step["fn"]} */ fn) => call(steps.runOptions(given, fn), fn),
    (/** @type {string} */ id, /** @type {number} */ length, /** @type {string} */ event) => call({ id, length, event, isWait: true }),
    input,
  );
}

/**
 * Asks a generator for its steps one by one. It is not asked again while one is unfinished.
 * @param {number} number
 * @param {string} input
 */
async function iterate(number, input) {
  /** @type {WeakMap<object, [Asked, Step["fn"]]>} */
  const described = new WeakMap();
  const generator = program.workflow?.(
    stepObject(input, (asked, fn) => {
      const description = { id: asked.id };
      described.set(description, [asked, fn]);
      run?.unyielded.add(asked);
      return description;
    }),
  );
  let item = generator.next();
  while (!item.done) {
    const step = described.get(Object(item.value));
    if (!step) {
      steps.unsupported("yielding anything but one step is not supported: a generator must yield its steps one at a time");
      return new Promise(() => {});
    }
    run?.unyielded.delete(step[0]);
    item = await promiseFor(...step, number).then(
      (value) => generator.next(value),
      (thrown) => generator.throw(thrown),
    );
  }
  return item.value;
}

/**
 * Calls fn, waits for its result or error, and passes that to the `ended` callback.
 * @param {() => unknown} fn
 * @param {(result: unknown, threw: boolean) => void} ended
 */
function settle(fn, ended) {
  /** @type {(threw: boolean) => (result: unknown) => void} */
  const end = (threw) => (result) => {
    if (ownRun()) ended(result, threw);
    wake();
  };
  let result;
  try {
    result = fn();
  } catch (thrown) {
    return end(true)(thrown);
  }
  steps.whenSettled(result, end(false), end(true));
}

/** @type {Parameters<typeof settle>[1]} */
function returned(result, threw) {
  const ending = threw
    ? { message: steps.message(result), stack: stackOf(result), isInterrupt: isInterrupt(result) }
    : { json: steps.preview(result) };
  tellSoon("returned", { ...ending, threw });
}

handle("enter", (/** @type {{ run: number, input: string, generator: boolean }} */ { run: number, input, generator }) => {
  watchContests();
  run = {
    number,
    steps: new Map(),
    unyielded: new Set(),
    interrupted: [],
    uncaught: new Set(),
    contests: [],
    failures: new Map(),
  };
  const { workflow } = program;
  const start = () => (generator ? iterate(number, input) : workflow?.(stepObject(input, (asked, fn) => promiseFor(asked, fn, number))));
  within({ run: number }, () => settle(start, returned));
  return microtasksDone();
});

handle("leave", () => void (run = undefined));

handle("attempt", (/** @type {{ promise: number, repeat: number }} */ { promise, repeat }) => {
  const step = run?.steps.get(promise);
  if (!run || !step?.fn) return;
  const { fn } = step;
  within({ run: run.number, step: step.asked.id, repeat }, () =>
    settle(fn, (result, threw) => {
      if (threw) noteThrown(step.asked.id, result);
      const ending = threw ? { message: steps.message(result), classes: steps.classesOf(result) } : steps.encode(result);
      tell("attempted", { ...ending, promise, threw });
    }),
  );
});

/**
 * @param {number} promise
 * @param {Settlement} settlement
 */
function give(promise, { as, text }) {
  const step = run?.steps.get(promise);
  if (!run || !step) return;
  if (as === "value") step.resolve(steps.decode(text));
  else if (as === "event") step.resolve({ name: step.asked.event, data: steps.decode(text) });
  else {
    const error = as === "interrupt" ? steps.newInterrupt() : as === "cancelled" ? steps.newCancelledError(text) : new Error(text);
    error.stack = step.asked.stack.replace(/^.*/, () => String(error));
    if (as === "error") {
      savedErrors.set(error, step.asked.id);
      run.failures.set(error, promise);
    }
    if (as === "interrupt") {
      interrupts.add(error);
      run.interrupted.push(step);
    }
    step.reject(error);
  }
}

// After a rejection the loop has to turn, because only then does Node report it as unhandled.
handle("settle", (/** @type {Settlement & { promise: number }} */ { promise, ...settlement }) => {
  give(promise, settlement);
  return settlement.as === "value" || settlement.as === "event" ? microtasksDone() : loopTurned();
});

// All at once, because Node would report a branch as unhandled while the workflow still awaits another.
handle("interrupt", (/** @type {number[]} */ promises) => {
  for (const promise of promises) give(promise, { as: "interrupt", text: "" });
  return loopTurned();
});

/** @param {Run} run */
const timersOf = ({ number }) =>
  [...timers].filter(([handle, { from }]) => from.run === number && from.step === undefined && handle.hasRef()).map(([, timer]) => timer);

timerWatchers.push((fired, wait) => {
  const own = run ? timersOf(run) : [];
  if (fired && own.includes(fired)) {
    tellSoon("timer", { own: own.length, wait, stack: fired.from.stack });
    isTurning = false;
  }
  wake();
});

handle("observe", () => {
  if (!run) return {};
  const numbers = new Map([...run.steps].map(([number, step]) => [/** @type {unknown} */ (step.promise), number]));
  return {
    unheard: [...run.steps].filter(([, step]) => !step.audience.heard).map(([number]) => number),
    unyielded: [...run.unyielded],
    uncaught: run.uncaught.size > 0 || run.interrupted.some(({ audience }) => !audience.heard),
    suspended: suspendedIn(run.number),
    timers: timersOf(run).map(({ order, repeats, from }) => ({ id: order, repeats, stack: from.stack })),
    contests: run.contests
      .filter(({ result }) => !isPending(result))
      .map(({ entrants, lastTimer }) => ({
        lastTimer,
        promises: Array.isArray(entrants) ? entrants.flatMap((entrant) => numbers.get(entrant) ?? []) : [],
        // An iterator cannot be read again.
        hasBranch: !Array.isArray(entrants) || entrants.some((entrant) => !numbers.has(entrant) && isPending(entrant)),
      })),
  };
});

handle("drain", loopTurned);
handle("turn", async () => {
  isTurning = true;
  await new Promise((resolve) => (wake = () => resolve(null)));
  isTurning = false;
  await loopTurned();
});
