// Carries the server's call requests to the SDK, and tells what the function does
// with its step tools. The server itself is the Go package inngest.
import { track } from "./collector.js";
import { divertAll, divertClass } from "./inngest-api.js";
import { address, sync } from "./inngest-sdk.js";
import { ask, handle, tellSoon } from "./link.js";
import { loadPackage, program } from "./program.js";
import { origin, scope, within } from "./scope.js";

/**
 * @typedef {import("./inngest-sdk.js").Context} Context
 * @typedef {import("./inngest-sdk.js").Handler} Handler
 * @typedef {{path: string, required: boolean}} Copy
 * @typedef {{run: number, index: number, step: string, repeat: number, sdkID: string, fault?: string}} Order
 *
 * @typedef {object} Call is one use of a step tool.
 * @property {(order: Order) => void} [release] lets the SDK call the step's function
 * @property {() => unknown} [work] calls that function, in a straight run
 * @property {(id: string) => Promise<unknown>} [give] has the SDK answer, in a straight run
 *
 * @typedef {object} Open is a call request that the server has not closed.
 * @property {number} run
 * @property {string} function
 * @property {boolean} straight
 * @property {Call[]} calls
 * @property {object[]} sent
 * @property {boolean} [returned]
 * @property {boolean} [usedCount]
 */

/** Where in `step` the tools are that take an ID first. A version of the SDK may lack some. */
const tools = {
  "": ["run", "sleep", "sleepUntil", "waitForEvent", "sendEvent", "invoke", "sendSignal", "waitForSignal"],
  ai: ["wrap", "infer"],
  realtime: ["publish"],
};

/** @type {Map<number, Open>} */
const requests = new Map();
/** @type {Map<string, import("./inngest-sdk.js").Endpoint>} */
let endpoints = new Map();
/** @type {object[]} */
let news = [];
let wake = () => {};

/** @param {{run: number, held?: number, response?: object}} item */
function report(item) {
  if (!requests.has(item.run)) return;
  news.push(item);
  wake();
}

/** @param {Order} order */
const callOf = (order) => /** @type {Required<Call>} */ (requests.get(order.run)?.calls[order.index]);

/**
 * @param {Order} order
 * @param {() => unknown} work
 */
const inStep = ({ run, step, repeat }, work) => within({ run, step, repeat, function: requests.get(run)?.function }, work);

/**
 * Returns a step's function that waits for the server's word.
 * @param {number} run
 * @param {number} index
 * @param {Function} work
 */
function heldBack(run, index, work) {
  return async (/** @type {unknown[]} */ ...input) => {
    /** @type {Order} */
    const order = await new Promise((release) => {
      const call = requests.get(run)?.calls[index];
      if (call) call.release = release;
      report({ run, held: index });
    });
    if (order.fault) throw Object.assign(new Error(order.fault), { stack: `Error: ${order.fault}` });
    return inStep(order, () => work(...input));
  };
}

/**
 * Returns a step tool that tells the server of each call.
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
    const [work, ...input] = rest;
    let promise;
    if (request.straight) {
      if (typeof work === "function") call.work = () => work(...input);
      promise = new Promise((resolve, reject) => {
        call.give = (id) => original(typeof options === "string" ? id : { ...options, id }, ...rest).then(resolve, reject);
      });
      promise.catch(() => {}); // the function may await it later
      report({ run });
    } else {
      promise = typeof work === "function" ? original(options, heldBack(run, index, work), ...input) : original(options, ...rest);
    }
    tellSoon("inngest.asked", { origin: origin(), run, id, tool, promise: track(promise) });
    return promise;
  };
}

/**
 * The tools are replaced where they are, since the `step` that a file can import leads to the same object.
 * @param {Handler} handler
 * @returns {Handler}
 */
const watch = (handler) => async (context) => {
  const { run } = scope();
  const { step, attempt } = context;
  for (const [group, names] of Object.entries(tools)) {
    const owner = group ? Reflect.get(step, group) : step;
    for (const tool of names) if (owner?.[tool]) owner[tool] = watched(run, tool, owner[tool]);
  }
  /** @param {Partial<Open>} fact */
  const note = (fact) => Object.assign(requests.get(run) ?? {}, fact);
  const counted = Object.defineProperty({ ...context }, "attempt", { get: () => (note({ usedCount: true }), attempt) });
  try {
    return await handler(counted);
  } finally {
    note({ returned: true });
  }
};

handle("inngest.prepare", async (/** @type {Copy[]} */ copies) => {
  requests.clear();
  news = [];
  divertAll((events) => {
    const { run } = scope();
    const sent = requests.get(run)?.sent ?? [];
    return events.map((event) => {
      const id = /** @type {{id?: string}} */ (event).id ?? `sent-${sent.length + 1}`;
      sent.push({ ...event, id: String(id) });
      return id;
    });
  });
  for (const { path, required } of copies) {
    const sdk = await loadPackage(path, required).catch(() => undefined); // the program's own import says why
    if (typeof sdk?.Inngest === "function") divertClass(sdk.Inngest);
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
  requests.set(run, { ...rest, calls: [], sent: [] });
  const url = `${address}?${new URLSearchParams({ fnId: slug, stepId })}`;
  const request = new Request(url, { method: "POST", body: JSON.stringify(body), headers: { host: "localhost" } });
  const endpoint = /** @type {import("./inngest-sdk.js").Endpoint} */ (endpoints.get(slug));
  within({ run, function: rest.function }, async () => {
    const response = await endpoint(request);
    const { status, headers } = response;
    const { sent, usedCount } = requests.get(run) ?? {};
    const [noRetry, retryAfter] = [headers.get("x-inngest-no-retry") === "true", headers.get("retry-after")];
    report({ run, response: { status, noRetry, retryAfter, body: await response.json(), sent, usedCount } });
  });
});

handle("inngest.next", async () => {
  if (news.length === 0) await new Promise((resolve) => (wake = () => resolve(undefined)));
  return news.shift();
});

handle("inngest.release", async (/** @type {Order} */ order) => callOf(order).release(order));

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
    return {}; // the SDK has its own way with a cycle or a BigInt
  }
});

handle("inngest.give", async (/** @type {Order} */ order) => {
  await callOf(order).give(order.sdkID);
  await new Promise((resolve) => setImmediate(resolve)); // for the function to get as far as it can
  return Boolean(requests.get(order.run)?.returned);
});
