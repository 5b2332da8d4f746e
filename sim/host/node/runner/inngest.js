// Carries the server's call requests to the SDK, and reports what the function does
// with its step tools. The server itself is the Go package inngest.
import { AsyncLocalStorage } from "node:async_hooks";
import { track } from "./collector.js";
import { asResponse, fetchStep, gatewayOps, infer } from "./gateway.js";
import { divertAll, divertClass } from "./inngest-api.js";
import { address, listFunctions, requestTo, sync } from "./inngest-sdk.js";
import { ask, handle, loopTurned, tellSoon } from "./link.js";
import { firstLost, fragileParts, noteThrown } from "./mistakes.js";
import { loadPackage, program, programName } from "./program.js";
import { withoutSchema } from "./schemas.js";
import { job, origin, scope, within } from "./scope.js";

/**
 * @typedef {import("./inngest-sdk.js").Context} Context
 * @typedef {import("./inngest-sdk.js").Handler} Handler
 * @typedef {{path: string, required: boolean}} Copy
 * @typedef {{run: number, index: number, step: string, repeat: number, sdkID: string, fault?: string}} Order
 *
 * @typedef {object} Call is one use of a step tool.
 * @property {(order: Order) => void} [release] lets the SDK call the step's function
 * @property {() => unknown} [work] calls that function, in a reference run
 * @property {(id: string) => Promise<unknown>} [give] has the SDK answer, in a reference run
 *
 * @typedef {object} Open is a call request that the server has not closed.
 * @property {number} run
 * @property {string} function
 * @property {boolean} straight
 * @property {Call[]} calls
 * @property {Map<string, number>} repeats how often each ID has been used
 * @property {object[]} sent
 * @property {number} reported how many of those the server has been given
 * @property {boolean} checkpoints
 * @property {Promise<unknown>} [saving] settles when the server has saved the latest checkpoint
 * @property {(value?: unknown) => void} [carryOn] settles that
 * @property {boolean} [returned]
 * @property {boolean} [usedCount]
 */

/** Where in `step` the tools are that take an ID first. A version of the SDK may lack some. */
const tools = {
  "": ["run", "sleep", "sleepUntil", "waitForEvent", "sendEvent", "invoke", "sendSignal", "waitForSignal"],
  ai: ["wrap", "infer"],
  realtime: ["publish"],
};

/** Both step.fetch and the SDK's own fetch call this tool. */
export const fetchTool = Symbol.for("inngest.step.gateway");

/** What the server does for a tool, which a reference run has to do itself. @type {Record<string, Function>} */
const serversWork = { infer, fetch: fetchStep };

/** @type {Map<number, Open>} */
const requests = new Map();
/** @type {Map<string, import("./inngest-sdk.js").Endpoint>} */
let endpoints = new Map();
/** @type {object[]} */
let messages = [];
let wake = () => {};
/** The parts of each result that JSON would lose, by function and step ID. @type {Map<string, import("./mistakes.js").Fragile[]>} */
const fragile = new Map();

/** @param {{run: number, held?: number, response?: object}} item */
function report(item) {
  if (!requests.has(item.run)) return;
  messages.push(item);
  wake();
}

/**
 * Reports a response or a checkpoint, with the events that were sent since the last one.
 * @param {number} run
 * @param {object} response
 */
function respond(run, response) {
  const request = requests.get(run);
  if (!request) return;
  const { usedCount, returned } = request;
  report({ run, response: { ...response, sent: request.sent.slice(request.reported), usedCount, returned } });
  request.reported = request.sent.length;
}

/** @param {Order} order */
const callOf = (order) => /** @type {Required<Call>} */ (requests.get(order.run)?.calls[order.index]);

/**
 * @param {Order} order
 * @param {() => unknown} work
 */
const inStep = ({ run, step, repeat }, work) => within({ run, step, repeat, function: requests.get(run)?.function }, work);

/**
 * Wraps a step's function so that it waits until the server releases it.
 * @param {number} run
 * @param {number} index
 * @param {string} key
 * @param {Function} work
 */
function gated(run, index, key, work) {
  return async (/** @type {unknown[]} */ ...input) => {
    /** @type {Order} */
    const order = await new Promise((release) => {
      const call = requests.get(run)?.calls[index];
      if (call) call.release = release;
      report({ run, held: index });
    });
    if (order.fault) throw Object.assign(new Error(order.fault), { stack: `Error: ${order.fault}` });
    return inStep(order, async () => {
      try {
        const result = await work(...input);
        const parts = fragileParts(result);
        if (parts.length > 0) fragile.set(key, parts);
        return result;
      } catch (thrown) {
        noteThrown(order.sdkID, thrown);
        throw thrown;
      }
    });
  };
}

/**
 * Wraps the SDK's promise for a step, to check whether saving changed its result.
 * @param {Open} request
 * @param {number} index
 * @param {string} key
 * @param {Promise<unknown>} promise
 */
function received(request, index, key, promise) {
  if (!request.checkpoints && !fragile.has(key)) return promise;
  const { run, sent } = request;
  const sentBefore = sent.length;
  return promise.then((result) => {
    const lost = firstLost(fragile.get(key) ?? [], result);
    // Some releases give the original after a checkpoint, and the saved copy only in a replay.
    if (lost && fragile.delete(key)) tellSoon("inngest.lost", { run, index, lost });
    // The SDK resumes the function while it posts the checkpoint. The trace needs the save to come first.
    const isNew = request.calls[index].release || sent.length > sentBefore;
    return request.checkpoints && isNew ? loopTurned().then(() => request.saving).then(() => result) : result;
  });
}

/**
 * Returns a sleep's length or a timeout as text, since the SDK reports one that it cannot read as none.
 * @param {string} tool
 * @param {unknown} argument the tool's second
 */
function lengthOf(tool, argument) {
  if (!["sleep", "waitForEvent", "waitForSignal", "invoke"].includes(tool)) return undefined;
  const length = tool === "sleep" ? argument : Object(argument).timeout;
  if (tool === "invoke" && length === undefined) return undefined;
  return length && typeof length === "object" ? undefined : String(length);
}

/**
 * Gives events to the server, and returns its IDs for them.
 * @param {{id?: unknown, name?: unknown}[]} events
 */
function post(events) {
  const { run, step, repeat } = scope();
  const request = requests.get(run);
  if (!request) return events.map((_, i) => `sent-${i + 1}`);
  const sizes = events.map((event) => ({ name: String(event.name), size: Buffer.byteLength(JSON.stringify(event)) }));
  const { ids, error } = /** @type {{ids: string[], error?: string}} */ (ask("inngest.post", { run, step, repeat, events: sizes }));
  if (error) throw new Error(`Inngest API Error: 400 ${error}`);
  request.sent.push(...events.map((event, i) => ({ ...event, id: String(event.id ?? ids[i]) })));
  return ids;
}

/**
 * Returns a step tool that reports each call to the server.
 * @param {number} run
 * @param {string} tool
 * @param {Function} original
 */
function watched(run, tool, original) {
  return (/** @type {string | {id: string}} */ options, /** @type {unknown[]} */ ...rest) => {
    const request = requests.get(run);
    const id = typeof options === "string" ? options : options?.id;
    if (typeof id !== "string") return original(options, ...rest);
    if (!request || request.returned) return new Promise(() => {}); // as the SDK would leave it
    if (scope().step !== undefined) {
      const refusal = new Error(String(ask("inngest.nested", { origin: origin(), run, id, tool })));
      return Promise.reject(Object.assign(refusal, { name: "NonRetriableError" }));
    }
    /** @type {Call} */
    const call = {};
    const index = request.calls.push(call) - 1;
    if (rest.length > 0) rest[0] = withoutSchema(tool, rest[0]);
    const [work, ...input] = rest;
    let promise;
    if (request.straight) {
      if (typeof work === "function") call.work = () => work(...input);
      else if (tool in serversWork) call.work = () => serversWork[tool](...rest);
      promise = new Promise((resolve, reject) => {
        call.give = (id) => original(typeof options === "string" ? id : { ...options, id }, ...rest).then(resolve, reject);
      });
      promise.catch(() => {}); // the function may await it later
      report({ run });
    } else {
      const repeat = request.repeats.get(id) ?? 0;
      request.repeats.set(id, repeat + 1);
      const key = `${request.function}\n${id}\n${repeat}`;
      const given = typeof work === "function" ? [gated(run, index, key, work), ...input] : rest;
      promise = received(request, index, key, original(options, ...given));
    }
    const length = lengthOf(tool, work);
    // Every replay comes here for every step, and as a rule the caller is the user's own code.
    const near = origin(3);
    tellSoon("inngest.asked", { origin: near.stack.includes(programName) ? near : origin(), run, id, tool, length, promise: track(promise) });
    return tool === "fetch" ? promise.then(asResponse) : promise;
  };
}

/**
 * The tools are replaced in place, since the `step` that a file can import leads to the same object.
 * @param {Handler} handler
 * @returns {Handler}
 */
const watch = (handler) => async (context) => {
  if (job.searches) return takeOver ? takeOver(handler, context) : handler(context);
  const { run } = scope();
  const { step, attempt } = context;
  for (const [group, names] of Object.entries(tools)) {
    const owner = group ? Reflect.get(step, group) : step;
    for (const tool of names) if (owner?.[tool]) owner[tool] = watched(run, tool, owner[tool]);
  }
  if (fetchTool in step) step[fetchTool] = watched(run, "fetch", /** @type {Function} */ (step[fetchTool]));
  /** @param {Partial<Open>} fact */
  const note = (fact) => Object.assign(requests.get(run) ?? {}, fact);
  const counted = Object.defineProperty({ ...context }, "attempt", { get: () => (note({ usedCount: true }), attempt) });
  try {
    return await handler(counted);
  } finally {
    note({ returned: true });
  }
};

/** @type {((handler: Handler, context: Context) => Promise<never>) | undefined} */
let takeOver;

/**
 * Has the SDK enter a function, and takes over just before its handler. It gives nothing if the SDK stops earlier.
 * @param {string} slug
 * @param {object} event
 * @returns {Promise<{ handler: Function, context: Context, inContext: <T>(work: () => T) => T } | undefined>}
 */
export function enterOnce(slug, event) {
  const ctx = { run_id: "mock", attempt: 0, use_api: false, disable_immediate_execution: false, stack: { stack: [], current: 0 } };
  const body = JSON.stringify({ event, events: [event], steps: {}, version: -1, ctx });
  const request = requestTo(`${address}?${new URLSearchParams({ fnId: slug, stepId: "step" })}`, "POST", body);
  return new Promise((resolve) => {
    takeOver = (handler, context) => new Promise(() => resolve({ handler, context, inContext: AsyncLocalStorage.snapshot() }));
    within({ run: 0 }, async () => resolve(void (await endpoints.get(slug)?.(request))));
  }).finally(() => (takeOver = undefined));
}

handle("inngest.prepare", async (/** @type {Copy[]} */ copies) => {
  requests.clear();
  fragile.clear();
  messages = [];
  divertAll(post, saveCheckpoint);
  for (const { path, required } of copies) {
    const sdk = await loadPackage(path, required).catch(() => undefined); // the program's own import says why
    if (typeof sdk?.Inngest !== "function") continue;
    divertClass(sdk.Inngest);
    listFunctions(sdk.Inngest);
  }
});

// Node loads its Request and Response at their first use.
handle("inngest.warm", async (/** @type {Copy} */ { path, required }) => {
  await Promise.allSettled([loadPackage(path, required), new Request(address).text(), Response.json({}).json()]);
});

handle("inngest.sync", async (/** @type {{edge: string, required: boolean, major: string}} */ { edge, required, major }) => {
  const { serve } = await loadPackage(edge, required);
  const synced = await sync(program.exports, /** @type {import("./inngest-sdk.js").Serve} */ (serve), major, watch);
  endpoints = synced.endpoints;
  return { functions: synced.functions, refusal: synced.refusal };
});

handle("inngest.send", async (/** @type {Open & {slug: string, stepId: string, body: object}} */ { slug, stepId, body, ...rest }) => {
  const { run } = rest;
  requests.set(run, { ...rest, calls: [], repeats: new Map(), sent: [], reported: 0 });
  const url = `${address}?${new URLSearchParams({ fnId: slug, stepId })}`;
  const request = requestTo(url, "POST", JSON.stringify(body));
  const endpoint = /** @type {import("./inngest-sdk.js").Endpoint} */ (endpoints.get(slug));
  within({ run, function: rest.function }, async () => {
    const response = await endpoint(request);
    const { status, headers } = response;
    const [noRetry, retryAfter] = [headers.get("x-inngest-no-retry") === "true", headers.get("retry-after")];
    const version = Number(headers.get("x-inngest-req-version"));
    respond(run, { status, version, noRetry, retryAfter, body: await response.json() });
  });
});

/** @param {object[]} steps */
async function saveCheckpoint(steps) {
  const { run } = scope();
  const request = requests.get(run);
  if (!request) return new Promise(() => {});
  request.saving = new Promise((resolve) => (request.carryOn = resolve));
  respond(run, { status: 206, body: steps, checkpoint: true });
  return request.saving;
}

handle("inngest.next", async (/** @type {{release?: Order, carryOn?: number}} */ { release, carryOn }) => {
  if (release) callOf(release).release(release);
  if (carryOn !== undefined) requests.get(carryOn)?.carryOn?.();
  if (messages.length === 0) await new Promise((resolve) => (wake = () => resolve(undefined)));
  return messages.shift();
});

handle("inngest.release", async (/** @type {Order} */ order) => callOf(order).release(order));

/** @typedef {{order: Order, function: string, op: keyof gatewayOps, options: import("./gateway.js").GatewayOptions}} GatewayCall */

handle("inngest.gateway", async (/** @type {GatewayCall} */ { order: { run, step, repeat, fault }, function: label, op, options }) => {
  try {
    if (fault) throw Object.assign(new Error(fault), { stack: "" });
    return { op: "StepRun", data: await within({ run, step, repeat, function: label }, () => gatewayOps[op](options)) };
  } catch (thrown) {
    const { name, message, stack } = Object(thrown);
    return { op: "StepError", error: { name, message, stack } };
  }
});

handle("inngest.close", async (/** @type {number} */ run) => {
  requests.delete(run);
});

handle("inngest.work", async (/** @type {Order} */ order) => {
  const { work } = callOf(order);
  let value;
  try {
    value = work && ((await inStep(order, work)) ?? null);
  } catch (thrown) {
    const { name, message } = Object(thrown);
    return { error: { name: String(name), message: String(message ?? thrown) } };
  }
  try {
    return JSON.parse(JSON.stringify({ value }));
  } catch {
    return {}; // the SDK handles a cycle or a BigInt itself
  }
});

handle("inngest.give", async (/** @type {Order} */ order) => {
  await callOf(order).give(order.sdkID);
  await new Promise((resolve) => setImmediate(resolve)); // for the function to get as far as it can
  return Boolean(requests.get(order.run)?.returned);
});
