// Runs the search for mock values on an Inngest function, or on a plain workflow.

import { state } from "../../../mock/script/calls.js";
import { valueOf } from "../../../mock/script/learn.js";
import { Memory } from "../../../mock/script/memory.js";
import { crashRun, search } from "../../../mock/script/search.js";
import { Shape } from "../../../mock/script/shape.js";
import { searchSteps } from "../../../mock/script/steps.js";
import { uniqueKeys } from "../../../mock/script/unique.js";
import { rejectionTakers } from "./endings.js";
import { fetchStep, infer } from "./gateway.js";
import { enterOnce, fetchTool } from "./inngest.js";
import { ask, handle, loopTurned } from "./link.js";
import { invented } from "./mocks.js";
import { program } from "./program.js";
import { job, within } from "./scope.js";
import { watchTry } from "./skipping.js";
import { steps } from "./steps.js";

/** @typedef {ReturnType<typeof searchSteps>} Tools */

/** A logger whose methods do nothing. */
const silent = new Proxy({}, { get: () => () => silent });

// An invented value may well break code that nothing awaits.
rejectionTakers.push(() => {
  if (job.searches) crashRun();
  return job.searches;
});

/**
 * Has the SDK enter a function, so that its middleware has run, and returns a way to call its handler again and again.
 * @param {string} slug
 * @param {string} name of its event
 * @param {Tools} tools
 */
async function handlerOf(slug, name, { step, groups }) {
  const entered = await enterOnce(slug, { name, data: { error: {}, event: { data: {} } } });
  if (!entered) return undefined;
  const { handler, context, inContext } = entered;
  // In place, since the step that a file or AgentKit imports leads to the same object.
  Object.assign(context.step, { ...step, fetch: Reflect.get(context.step, "fetch"), [fetchTool]: step.fetch });
  for (const [group, members] of Object.entries(groups)) Object.assign(Reflect.get(context.step, group) ?? {}, members);
  return (/** @type {any} */ event, more = {}, own = handler) =>
    inContext(async () => own({ ...context, logger: silent, event, events: [event], ...more }));
}

/**
 * @param {{ id: string, Triggers?: { Event: string, Cron: string }[] }} fn
 * @param {Shape} data
 * @param {Shape} user
 * @param {(invoke: (fn: any, event: object) => Promise<unknown> | undefined) => Tools} toolsWith
 */
async function inngestStart(fn, data, user, toolsWith) {
  const tools = toolsWith((other, event) => (other?.fn ? main?.(event, {}, other.fn) : undefined));
  const name = fn.Triggers?.[0]?.Event || "inngest/scheduled.timer";
  const main = await handlerOf(fn.id, name, tools);
  const onFailure = await handlerOf(`${fn.id}-failure`, "inngest/function.failed", tools);
  return async () => {
    const event = { name, id: "mock", ts: Date.now(), data: valueOf(data), user: valueOf(user) };
    return main?.(event).catch(async (/** @type {unknown} */ error) => {
      await onFailure?.({ name: "inngest/function.failed", data: { error, event, run_id: "mock", function_id: fn.id } }, { error }).catch(() => {});
      throw error;
    });
  };
}

/** @type {(tools: Tools, input: unknown) => () => Promise<unknown>} */
const workflowStart = ({ step }, input) => async () => {
  /** @type {(id: string, duration: number, event: string) => Promise<unknown>} */
  const wait = (id, _, event) => (event ? step.waitForEvent(id, { event }) : step.sleep(id));
  const result = within({ run: 0 }, () => program.workflow?.(steps.newStepObject(step.run, wait, input === null ? "" : JSON.stringify(input))));
  if (!result?.next) return result;
  let next = await result.next(); // a generator gets back what each promise that it yields settles to
  while (!next.done) next = await Promise.resolve(next.value).then(result.next.bind(result), result.throw.bind(result));
};

/** @typedef {{ function: Parameters<typeof inngestStart>[0] | null, input: unknown, steps: number }} SearchRequest */

handle("mocks.search", async (/** @type {SearchRequest} */ { function: fn, input, steps: stepCount }) => {
  const [data, user] = [new Shape("data"), new Shape("user")];
  if (input !== null) data.give(input);
  for (const shape of [data, user]) shape.learn("object");
  /** @type {Tools} */
  let tools = Object();
  const given = (/** @type {string} */ id) => String(ask("given", { id }));
  /** @param {Parameters<typeof searchSteps>[0]["invoke"]} invoke */
  const toolsWith = (invoke) => (tools = searchSteps({ data, given, infer, fetch: fetchStep, invoke }));
  const start = fn ? await inngestStart(fn, data, user, toolsWith) : workflowStart(toolsWith(() => undefined), input);
  const unique = /reentry\.mock/.test(job.code) ? uniqueKeys(job.entry) : {};
  state.world = { unique };
  process.on("uncaughtException", crashRun);
  for (const level of ["log", "info", "warn", "error", "debug"]) Reflect.set(console, level, () => {});

  /** @type {(shapes: Iterable<[string, Shape]>, choices: import("../../../mock/script/shape.js").Choices) => object} */
  const frozen = (shapes, choices) => Object.fromEntries(Array.from(shapes, ([name, shape]) => [name, shape.freeze(choices) ?? null]));
  const mentions = (/** @type {string} */ table) => [...(state.shapes?.keys() ?? [])].some((name) => name.toLowerCase().includes(table));
  return search({
    start() {
      Object.assign(state, { memory: new Memory([]), transactions: new Map() });
      return start();
    },
    steps: stepCount,
    turn: loopTurned,
    ended: () => tools.ended(),
    isFault: tools.isFault,
    watch: watchTry,
    freeze: (choices, wanted) => ({
      ...frozen(Object.entries({ input: data, user }).filter(([, shape]) => fn && shape.fields.size > 0), choices),
      env: invented,
      answers: frozen([...(state.shapes ?? [])].filter(([, shape]) => wanted(shape)), choices),
      results: frozen(tools.results(choices), choices),
      unique: Object.fromEntries(Object.entries(unique).filter(([table]) => mentions(table))),
    }),
  });
});
