// Searches for the mock values that lead a function to all of its steps and writes. It changes one value at a
// time, and goes on from each run that reaches something new. The result is a few worlds of plain JSON.

import { beginRun, run } from "./learn.js";
import { knowledge } from "./shape.js";

/** @typedef {import("./shape.js").Choices} Choices */

/**
 * A feature is one thing that a run reached, written as its kind, a space, and which one it is. The kinds are
 * a step, a call that writes or reads, a branch of the code, a value that was used, a value that was not null, and how the run ended.
 * @typedef {"step" | "write" | "read" | "branch" | "value" | "present" | "ending"} FeatureKind
 */

/**
 * @typedef {object} Result
 * @property {Choices} choices
 * @property {Set<string>} features
 * @property {import("./shape.js").Shape[]} touched the values that it read, the latest first
 * @property {keyof typeof endingFlaws} ending
 */

/** How much work may reach no new step or write before the search ends, while a step is missing and after that. A small run is 1. */
const patience = { missing: 3000, complete: 250 };
/** A slow program ends the search early. Only then can two searches find different worlds. */
const mostCPUMicroseconds = 6e6;
/** A run that goes past either of these is taken to be endless. A step counts as a call. */
const mostCalls = 150;
const mostBranches = 200_000;
/** Up to how many worlds another is added for a new step, and for a new write. */
const mostWorlds = { step: 12, write: 4 };
const mostTriesOfAChange = 3;
/** A write is worth 1. */
const stepWorth = 10;

/** A run's flaw says how poor a world it would make, from 0. It is the sum of its ending's flaw and those of its choices. */
const endingFlaws = { returned: 0, threw: 2, crashed: 4, endless: 6 };
const choiceFlaws = { mockFailure: 1, fault: 0.5 };

/** @type {(kind: FeatureKind, which: string | number) => string} */
const feature = (kind, which) => `${kind} ${which}`;

/** @type {(features: Iterable<string>, ...kinds: FeatureKind[]) => string[]} */
const ofKind = (features, ...kinds) => [...features].filter((one) => kinds.some((kind) => one.startsWith(`${kind} `)));

/** @param {Iterable<string>} features */
const stepCount = (features) => ofKind(features, "step").length;

/** @param {Iterable<string>} features */
const worthOf = (features) => stepWorth * stepCount(features) + ofKind(features, "write").length;

/** @param {(how: Result["ending"]) => void} end */
const newProgress = (end) => ({ features: new Set(), uses: new Map(), calls: 0, branches: 0, end });

/** What the latest run has done. There is none while the program loads. @type {ReturnType<typeof newProgress> | undefined} */
let current;
/** How much all runs have cost, in a measure that is the same on any machine. */
let work = 0;

export function forgetSearch() {
  current = undefined;
  work = 0;
}

/**
 * Notes that the run has reached something, and ends a run that would go on forever.
 * @param {"step" | "write" | "read" | "branch"} kind
 * @param {string} which
 */
export function reach(kind, which) {
  if (!current) return;
  current.features.add(feature(kind, which));
  if (kind === "branch" ? ++current.branches < mostBranches : ++current.calls < mostCalls) return;
  current.end("endless");
  throw new Error("the search has ended this run");
}

/**
 * Returns how often this run has now used something.
 * @param {string} name
 * @returns {number}
 */
export function countUse(name) {
  const uses = (current?.uses.get(name) ?? 0) + 1;
  current?.uses.set(name, uses);
  return uses;
}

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
  let finish = () => {};
  const finished = new Promise((resolve) => (finish = () => resolve(undefined)));
  const progress = newProgress((how) => {
    if (ending !== "endless") ending = how;
    finish();
  });
  current = progress;
  const stopWatching = subject.watch(() => progress.end("endless"));
  subject.start().then(finish, (error) => progress.end(error instanceof TypeError ? "crashed" : "threw"));
  await finished;
  stopWatching();
  await subject.turn(); // only then does Node report a rejection as unhandled
  subject.ended();

  const touched = [...run.touched].reverse();
  work += 1 + progress.calls / 10 + (progress.branches + touched.length) / 200;
  const features = new Set([...progress.features, feature("ending", ending)]);
  for (const shape of touched) {
    features.add(feature("value", shape.number));
    if (run.values.get(shape) != null) features.add(feature("present", shape.number));
  }
  return { choices, touched, ending, features };
}

/** Ends the run as the real process would, for an error that nothing handles. */
export function crashRun() {
  current?.end("crashed");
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
  // A value that the code compares with literals is the likeliest to lead somewhere. Then comes each value's likeliest
  // other change, and then the rest.
  for (const round of [0, 1, 2]) {
    for (const [i, shape] of touched.entries()) {
      const bounds = [0, shape.literals.length, shape.literals.length + 1, Infinity];
      for (const option of options[i].slice(bounds[round], bounds[round + 1])) {
        const change = `${ending} ${shape.number} ${JSON.stringify(option)}`;
        tries.set(change, (tries.get(change) ?? 0) + 1);
        if (Number(tries.get(change)) <= mostTriesOfAChange) yield new Map(choices).set(shape, option);
      }
    }
  }
}

/** @param {Choices} choices */
export const hasFailure = (choices) => [...choices.values()].some((option) => /"\$(error|status)"/.test(JSON.stringify(option)));

/** A run's flaw, leaving out any fault. @param {Result} result */
const flawOf = ({ choices, ending }) => endingFlaws[ending] + (hasFailure(choices) ? choiceFlaws.mockFailure : 0);

/** @type {(subject: Subject, choices: Choices) => boolean} */
const hasFault = (subject, choices) => [...choices.keys()].some(subject.isFault);

/**
 * A run that the search goes on from. The one with the most promise for its cost comes first.
 * @typedef {{ choices: Choices, untried?: Generator<Choices>, promise: number, cost: number }} Parent
 */

/** Returns the next choices to try, if any are left. @param {Parent[]} parents */
function nextChoices(parents) {
  const inOrder = parents.filter(({ untried }) => untried).sort((a, b) => b.promise / b.cost - a.promise / a.cost);
  for (const parent of inOrder) {
    parent.cost += 1 / 20; // so that the others get their turn
    /** @type {Choices | undefined} */
    const choices = parent.untried?.next().value;
    if (choices) return choices;
    parent.untried = undefined;
  }
  return undefined;
}

/**
 * Whether runs that didn't crash have reached every step that the source has, and every step that any run reached.
 * @param {Subject} subject
 * @param {Map<string, number>} leastFlaws
 */
function reachesEveryStep(subject, leastFlaws) {
  const usable = [...leastFlaws].filter(([, flaw]) => flaw < endingFlaws.crashed).map(([reached]) => reached);
  return stepCount(usable) >= Math.max(subject.steps, stepCount(leastFlaws.keys()));
}

/** Returns the choices of each run that reached something new. @param {Subject} subject */
async function explore(subject) {
  const began = process.cpuUsage();
  const tries = new Map();
  /** The least flaw with which each feature has been reached. @type {Map<string, number>} */
  const leastFlaws = new Map();
  const fullFlawOf = (/** @type {Result} */ result) => flawOf(result) + (hasFault(subject, result.choices) ? choiceFlaws.fault : 0);
  /** The features that a run is the first to reach, or reaches with less flaw. @param {Result} result */
  function addedBy(result) {
    const flaw = fullFlawOf(result);
    return [...result.features].filter((reached) => flaw < (leastFlaws.get(reached) ?? Infinity));
  }
  /** @type {Parent[]} */
  const parents = [];
  /** The greatest worth of a run with no flaw, or -1 until there is one. */
  let bestWorth = -1;
  let workLimit = work + patience.missing;
  /** @type {Choices | undefined} */
  let choices = new Map();
  while (choices && work < workLimit && process.cpuUsage(began).user < mostCPUMicroseconds) {
    const known = knowledge.size;
    let result = await attempt(subject, choices);
    if (addedBy(result).length > 0 || knowledge.size > known) result = await study(subject, choices);
    const [flaw, added, worth] = [fullFlawOf(result), addedBy(result), worthOf(result.features)];
    const isBest = flaw === 0 && worth > bestWorth;
    if (isBest) bestWorth = worth;
    if (isBest || added.length > 0) {
      parents.push({ choices, untried: neighbors(result, tries), promise: result.features.size + worth, cost: 1 + flaw / 10 });
    }
    for (const reached of added) leastFlaws.set(reached, flaw);
    if (isBest || worthOf(added) > 0) {
      const isComplete = bestWorth >= 0 && reachesEveryStep(subject, leastFlaws);
      workLimit = work + (isComplete ? patience.complete : patience.missing);
    }
    choices = nextChoices(parents);
  }
  return parents.map((parent) => parent.choices);
}

/**
 * Drops each choice that a world doesn't need. The search keeps any that reached something new, however odd.
 * @param {Subject} subject
 * @param {Choices} choices may include a fault
 */
async function simplified(subject, choices) {
  let best = await attempt(subject, choices);
  const goals = ofKind(best.features, "step", "write");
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
  const faults = (/** @type {Result} */ { choices }) => Number(hasFault(subject, choices));
  results.sort(
    (a, b) => flawOf(a) - flawOf(b) || faults(a) - faults(b) || worthOf(b.features) - worthOf(a.features) || a.choices.size - b.choices.size,
  );

  /** Each world's choices, by its JSON. Runs that differ only in a fault have the same world. @type {Map<string, Choices>} */
  const worlds = new Map();
  const covered = new Set();
  const uncovered = (/** @type {Result} */ { features }) => [...features].filter((reached) => !covered.has(reached));
  /** What a world that is made of a run would add. @param {Result} result */
  function gain(result) {
    if (result.ending === "endless") return 0;
    const countsWrites = flawOf(result) === 0 && worlds.size < mostWorlds.write;
    const worth = countsWrites ? worthOf(uncovered(result)) : stepWorth * stepCount(uncovered(result));
    return worth / (1 + flawOf(result));
  }
  let next = results.find((result) => !hasFault(subject, result.choices) && !hasFailure(result.choices));
  while (next && worlds.size < mostWorlds.step) {
    const { choices, features } = await simplified(subject, next.choices);
    worlds.set(JSON.stringify(subject.freeze(choices, () => true)), choices);
    for (const reached of [...next.features, ...features]) covered.add(reached);
    next = results.filter(gain).sort((a, b) => gain(b) - gain(a))[0];
  }
  // A world also answers the calls that only a fault leads to, so it has the answers of every run that made a new call.
  for (const result of results) {
    const added = uncovered(result);
    if (ofKind(added, "write", "read").length > 0) added.forEach((reached) => covered.add(reached));
  }
  return [...worlds.values()].map((choices) => subject.freeze(choices, (shape) => covered.has(feature("value", shape.number))));
}
