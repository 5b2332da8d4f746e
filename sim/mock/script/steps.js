// The step tools of a search. They save nothing and never stop the function, so a run costs only the function's own time.

import { host } from "./calls.js";
import { isProxy, run, shapeOf, valueOf } from "./learn.js";
import { isTime } from "./names.js";
import { countUse, hasFailure, reach } from "./search.js";
import { Shape } from "./shape.js";

/** Whether a step fails, or a wait times out. It is no part of a world, since verify injects it itself. */
class Fault extends Shape {
  get options() {
    return [{ value: true }];
  }
}

/**
 * Some steps can't succeed with any mock value, such as one that decrypts or starts a browser, and some
 * loops end only when a step's result changes. Such a step gets a mock result instead of being run.
 */
class Bypass extends Shape {
  result = new Shape("");
  isNeeded = false;

  get options() {
    return this.isNeeded ? [{ value: { $error: "bypassed" } }] : []; // so it counts as a failure, and is the last resort
  }
}

/**
 * @param {object} surroundings
 * @param {Shape} surroundings.data the trigger's, which verify also sends with each awaited event
 * @param {(id: string) => string} surroundings.given the JSON of a result that the user gave, or ""
 * @param {(options: any) => Promise<unknown>} surroundings.infer
 * @param {(input: any, init: any) => Promise<unknown>} surroundings.fetch
 * @param {(fn: any, event: object) => Promise<unknown> | undefined} surroundings.invoke returns nothing for a function of another app
 */
export function searchSteps({ data, given, infer, fetch, invoke }) {
  /** By the step's place in the code. @type {Map<string, Shape>} */
  const faults = new Map();
  /** By the step's ID. @type {Map<string, Bypass>} */
  const bypasses = new Map();
  /** For each place in a loop, the step of its second pass. @type {Map<string, Bypass>} */
  const secondPasses = new Map();
  /** A loop with this many passes is taken to be waiting for a result to change. */
  const endlessPasses = 12;
  /** The steps of this run that have thrown, or not returned. @type {Set<Bypass>} */
  const unfinished = new Set();
  /** The results that the user gave, by the step's ID. @type {Map<string, string>} */
  const givens = new Map();

  /**
   * Makes a step tool.
   * @param {(id: string, ...values: any[]) => unknown} work
   * @param {(() => unknown) | null} fail what the step does under a fault, or null if it can't fail
   * @returns {(options: any, ...values: any[]) => Promise<unknown>}
   */
  const tool =
    (work, fail = () => Promise.reject(new Error("made to fail"))) =>
    async (options, ...values) => {
      const [id, site] = [String(options?.id ?? options), host.site()];
      reach("step", site);
      if (!givens.has(id)) givens.set(id, given(id));
      if (givens.get(id)) return JSON.parse(String(givens.get(id)));
      if (!faults.has(site)) faults.set(site, new Fault("", true));
      if (fail && valueOf(/** @type {Shape} */ (faults.get(site)))) return fail();
      const [repeat, pass] = [countUse(`id ${id}`), countUse(`site ${site}`)];
      const name = repeat > 1 ? `${id}#${repeat}` : id;
      const bypass = bypasses.get(name) ?? new Bypass("", true);
      bypasses.set(name, bypass);
      if (fail && pass === 2) secondPasses.set(site, bypass);
      if (pass === endlessPasses) (secondPasses.get(site) ?? bypass).isNeeded = Boolean(fail);
      if (fail && pass <= 2 && valueOf(bypass)) return valueOf(bypass.result);
      if (fail && pass === 1) unfinished.add(bypass);
      const result = await host.inStep(id, () => work(id, ...values));
      unfinished.delete(bypass);
      return result ?? null;
    };

  /** Gives the data the fields that a wait's condition asks for. @param {string} condition in CEL */
  function satisfy(condition) {
    const fieldTests = /(?:async|event)\.data\.([\w.]+)(?: *== *(?:["']([^"']*)["']|(true|false|[\d.]+)\b))?/g;
    for (const [, path, quoted, bare] of condition.matchAll(fieldTests)) {
      let field = data;
      for (const name of path.split(".")) {
        field.learn("object");
        field = field.field(name);
      }
      if (quoted ?? bare) field.compareWith(quoted ?? JSON.parse(bare), true);
      if (!data.given) valueOf(field);
    }
  }

  /**
   * Crashes the run if a mock value made a time invalid, so that the search looks for another.
   * @type {(isValid: boolean, time: unknown) => void}
   */
  function checkTime(isValid, time) {
    if (isProxy(time)) shapeOf(time)?.learn(isTime(String(shapeOf(time)?.name)) ? "string" : "number");
    else if (!isValid && /mock|NaN|null|Invalid/.test(`${time}`)) throw new TypeError(`${time} is not a time`);
  }

  const pause = tool(() => null, null);
  const step = {
    run: tool((_, work, ...input) => work(...input)),
    sleep: tool((_, length) => checkTime(/^-?[\d.]+ *[a-z]*$/i.test(`${length}`) || (typeof length === "object" && !isProxy(length)), length), null),
    sleepUntil: tool((_, time) => checkTime(!Number.isNaN(new Date(`${time}`).getTime()) || typeof time === "number", time), null),
    sendSignal: pause,
    waitForSignal: tool((_, { signal }) => ({ signal, data: valueOf(data) }), () => null),
    sendEvent: tool((_, events) => ({ ids: [events].flat().map(() => "sent") })),
    waitForEvent: tool(
      (_, options) => {
        satisfy(options.if ?? (options.match ? `async.${options.match}` : ""));
        return { name: options.event?.name ?? options.event, data: valueOf(data), user: {}, ts: Date.now() };
      },
      () => null,
    ),
    invoke: tool((id, options) => {
      const ending = invoke(options.function, { name: "inngest/function.invoked", data: options.data ?? {}, user: options.user ?? {} });
      return ending ?? Promise.reject(new Error(`step ${id} invokes a function of another app`));
    }),
    fetch: tool((_, input, init) => fetch(input, init)),
  };
  const groups = { ai: { wrap: step.run, infer: tool((_, options) => infer(options)) }, realtime: { publish: pause } };
  /** The results that replace steps' functions. @param {import("./shape.js").Choices} choices */
  const results = (choices) =>
    [...bypasses].filter(([, bypass]) => choices.has(bypass)).map(([id, bypass]) => /** @type {[string, Shape]} */ ([id, bypass.result]));

  /** Lets the search bypass each step that did not finish, although no mock had failed. */
  function ended() {
    for (const bypass of run.learns || hasFailure(run.choices) ? [] : unfinished) {
      bypass.isNeeded = true;
      valueOf(bypass); // as the value that was read last, it is changed first
    }
    unfinished.clear();
  }
  return { step, groups, results, ended, isFault: (/** @type {Shape} */ shape) => shape instanceof Fault };
}
