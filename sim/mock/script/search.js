// Searches for the mock values that lead a function to all of its steps and writes. It changes one value at a
// time, and goes on from each run that reaches something new. The result is a few worlds of plain JSON.

import { beginRun, run } from "./learn.js";
import { knowledge } from "./shape.js";

/** @typedef {import("./shape.js").Choices} Choices */

/**
 * @typedef {object} Result
 * @property {Choices} choices
 * @property {Set<string>} features what it reached: steps, writes, branches and values
 * @property {import("./shape.js").Shape[]} touched
 * @property {(typeof endings)[number]} ending
 */

/** How much work may reach no new step or write before the search ends, while a step is missing and after that. A small run is 1. */
const patience = { missing: 3000, complete: 250 };
/** A slow program ends the search early. Only then can two searches find different worlds. */
const mostCPUMicroseconds = 6e6;
const mostSteps = 150;
const mostBranches = 200_000;
const mostWorlds = { step: 12, write: 4 };

const endings = /** @type {const} */ (["returned", "threw", "crashed", "endless"]);

const isCall = /^(step|write|read) /;

let current = { features: new Set(), uses: new Map(), steps: 0, branches: 0, end: (/** @type {Result["ending"]} */ _) => {} };
/** How much all runs have cost, in a measure that is the same on any machine. */
let work = 0;

/**
 * Notes that the run has reached something, and ends a run that would go on forever.
 * @param {string} feature begins with "step", "write" or "read" if it is one of those
 */
export function reach(feature) {
  current.features.add(feature);
  if (isCall.test(feature) ? ++current.steps < mostSteps : ++current.branches < mostBranches) return;
  current.end("endless");
  throw new Error("the search has ended this run");
}

/**
 * Returns how often this run has now used something.
 * @param {string} name
 * @returns {number}
 */
export const countUse = (name) => current.uses.set(name, (current.uses.get(name) ?? 0) + 1).get(name);

/** @type {(features: Iterable<string>, kind: string) => number} */
const count = (features, kind) => [...features].filter((feature) => feature.startsWith(`${kind} `)).length;

/** @param {Iterable<string>} features */
const worthOf = (features) => 10 * count(features, "step") + count(features, "write");

/**
 * @typedef {object} Subject
 * @property {number} steps how many its source has
 * @property {() => Promise<unknown>} start runs the function once
 * @property {(choices: Choices, wanted: (shape: import("./shape.js").Shape) => boolean) => object} freeze
 * @property {(shape: import("./shape.js").Shape) => boolean} isFault whether verify makes that choice itself, as it does a step's failure
 * @property {() => Promise<void>} turn waits for a turn of the event loop
 * @property {() => void} ended is called after each run
 * @property {(end: () => void) => () => void} watch calls end if the run is stuck, and returns a way to cancel that
 */

/**
 * Runs the function once.
 * @param {Subject} subject
 * @param {Choices} choices
 * @param {boolean} [learns] whether a value of unknown kind is a proxy. Otherwise it is what it would be frozen as.
 * @returns {Promise<Result>}
 */
async function attempt(subject, choices, learns = false) {
  beginRun(choices, learns);
  /** @type {Result["ending"]} */
  let ending = "returned";
  let cancel = () => {};
  await new Promise((resolve) => {
    const end = (/** @type {Result["ending"]} */ how) => resolve((ending = ending === "endless" ? ending : how));
    current = { features: new Set(), uses: new Map(), steps: 0, branches: 0, end };
    cancel = subject.watch(() => end("endless"));
    subject.start().then(resolve, (error) => end(error instanceof TypeError ? "crashed" : "threw"));
  });
  cancel();
  await subject.turn(); // only then does Node report a rejection as unhandled
  subject.ended();
  const touched = [...run.touched].reverse();
  work += 1 + current.steps / 10 + (current.branches + touched.length) / 200;
  const values = touched.flatMap((shape) => [`value ${shape.number}`, ...((run.values.get(shape) ?? null) === null ? [] : [`present ${shape.number}`])]);
  return { choices, touched, ending, features: new Set([...current.features, ...values, ending]) };
}

/** Ends the run as the real process would, for an error that nothing handles. */
export function crashRun() {
  current.end("crashed");
}

/**
 * Runs the function with proxies until they have learned all that they can, and then without.
 * @type {(subject: Subject, choices: Choices) => Promise<Result>}
 */
async function study(subject, choices) {
  const mostRepeats = 12;
  for (let repeats = 1; ; repeats++) {
    const known = knowledge.size;
    await attempt(subject, choices, true);
    const result = await attempt(subject, choices);
    if (knowledge.size === known || repeats === mostRepeats) return result;
  }
}

/**
 * The choices that differ from a run's in one value, those that it read last coming first.
 * @param {Result} result
 * @param {Map<string, number>} tries how often each change has been tried, after each ending
 * @returns {Generator<Choices>}
 */
function* neighbors({ choices, touched, ending }, tries) {
  const options = touched.map((shape) => shape.options.filter((option) => JSON.stringify(option) !== JSON.stringify(shape.optionIn(choices))));
  // A value that the code compares with literals is the likeliest to lead somewhere. Then comes each value's likeliest change.
  for (const round of [0, 1, 2]) {
    for (const [i, shape] of touched.entries()) {
      const bounds = [0, shape.literals.length, shape.literals.length + 1, Infinity];
      for (const option of options[i].slice(bounds[round], bounds[round + 1])) {
        const change = `${ending} ${shape.number} ${JSON.stringify(option)}`;
        tries.set(change, (tries.get(change) ?? 0) + 1);
        if (Number(tries.get(change)) <= 3) yield new Map(choices).set(shape, option);
      }
    }
  }
}

/** @param {Choices} choices */
export const hasFailure = (choices) => [...choices.values()].some((option) => /"\$(error|status)"/.test(JSON.stringify(option)));

/** How far a run is from one that a world can be made of, from 0. @param {Pick<Result, "choices" | "ending">} result */
const flawOf = ({ choices, ending }) => endings.indexOf(ending) * 2 + Number(hasFailure(choices));

/** @param {Subject} subject */
async function explore(subject) {
  const [began, tries] = [process.cpuUsage(), new Map()];
  /** The least flaw with which each feature has been reached. @type {Map<string, number>} */
  const seen = new Map();
  /** @type {{ result: Result, next?: Generator<Choices>, reach: number, cost: number }[]} */
  const kept = [];
  const priority = (/** @type {(typeof kept)[0]} */ { reach, cost }) => reach / cost;
  /** @type {Choices | undefined} */
  let choices = new Map();
  for (let limit = work + patience.missing, best = -1; choices && work < limit && process.cpuUsage(began).user < mostCPUMicroseconds; ) {
    const flawed = [...choices.keys()].some(subject.isFault) ? 0.5 : 0;
    const addedBy = (/** @type {Result} */ result) => [...result.features].filter((feature) => flawOf(result) + flawed < (seen.get(feature) ?? Infinity));
    const known = knowledge.size;
    let result = await attempt(subject, choices);
    if (addedBy(result).length > 0 || knowledge.size > known) result = await study(subject, choices);
    const [flaw, added] = [flawOf(result) + flawed, addedBy(result)];
    const worth = flaw === 0 ? worthOf(result.features) : -1;
    if (worth > best || added.length > 0) {
      kept.push({ result, next: neighbors(result, tries), reach: result.features.size + worthOf(result.features), cost: 1 + flaw / 10 });
    }
    added.forEach((feature) => seen.set(feature, flaw));
    if (worth > best || worthOf(added) > 0) {
      const usable = [...seen.keys()].filter((feature) => Number(seen.get(feature)) < endings.indexOf("crashed") * 2);
      limit = work + patience[count(usable, "step") >= Math.max(subject.steps, count(seen.keys(), "step")) && Math.max(best, worth) >= 0 ? "complete" : "missing"];
    }
    best = Math.max(best, worth);
    choices = undefined;
    for (const parent of kept.filter(({ next }) => next).sort((a, b) => priority(b) - priority(a))) {
      parent.cost += 1 / 20; // so that the others get their turn
      if ((choices = parent.next?.next().value)) break;
      parent.next = undefined;
    }
  }
  return kept.map(({ result }) => result.choices);
}

/**
 * Drops each choice that a world doesn't need. The search keeps any that reached something new, however odd.
 * @param {Subject} subject
 * @param {Choices} choices may include a fault
 */
async function simplified(subject, choices) {
  let best = await attempt(subject, choices);
  const goals = [...best.features].filter((feature) => /^(step|write) /.test(feature));
  for (const shape of choices.keys()) {
    const fewer = await attempt(subject, new Map([...best.choices].filter(([other]) => other !== shape)));
    if (flawOf(fewer) <= flawOf(best) && goals.every((goal) => fewer.features.has(goal))) best = fewer;
  }
  return best;
}

/**
 * Returns the fewest worlds that reach all that the search did. The first has no mock failure,
 * and the function returns in it if it can.
 * @param {Subject} subject
 */
export async function search(subject) {
  /** @type {Result[]} */
  const results = [];
  // What was learned later may have changed an earlier run, so each is repeated.
  for (const choices of await explore(subject)) results.push(await attempt(subject, choices));
  const isPlain = (/** @type {Result} */ { choices }) => ![...choices.keys()].some(subject.isFault);
  results.sort((a, b) => flawOf(a) - flawOf(b) || Number(isPlain(b)) - Number(isPlain(a)) || worthOf(b.features) - worthOf(a.features) || a.choices.size - b.choices.size);

  /** Each world's choices, by its JSON. Runs that differ only in a fault have the same world. @type {Map<string, Choices>} */
  const worlds = new Map();
  const covered = new Set();
  /** @type {Result | undefined} */
  let next = results.find((result) => isPlain(result) && !hasFailure(result.choices));
  for (; next && worlds.size < mostWorlds.step; ) {
    const { choices, features } = await simplified(subject, next.choices);
    worlds.set(JSON.stringify(subject.freeze(choices, () => true)), choices);
    for (const feature of [...next.features, ...features]) covered.add(feature);
    const gain = (/** @type {Result} */ result) => {
      const added = [...result.features].filter((feature) => !covered.has(feature));
      const worth = flawOf(result) === 0 && worlds.size < mostWorlds.write ? worthOf(added) : 10 * count(added, "step");
      return result.ending === "endless" ? 0 : worth / (1 + flawOf(result));
    };
    next = results.filter(gain).sort((a, b) => gain(b) - gain(a))[0];
  }
  // A world also answers the calls that only a fault leads to, so it has the answers of every run that made a new call.
  for (const { features } of results) {
    const added = [...features].filter((feature) => !covered.has(feature));
    if (added.some((feature) => /^(write|read) /.test(feature))) added.forEach((feature) => covered.add(feature));
  }
  return [...worlds.values()].map((choices) => subject.freeze(choices, (shape) => covered.has(`value ${shape.number}`)));
}
