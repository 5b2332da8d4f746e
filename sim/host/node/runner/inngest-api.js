// Replaces Inngest's APIs, so that nothing the SDK sends leaves the process. The user's code
// constructs the client, so its public fetch and baseUrl options are out of our reach, and
// divertClass and divert set private fields instead. TestNothingIsSentToInngest checks them.

import { watchSends } from "./outside.js";

/** @typedef {import("./inngest-sdk.js").Client} Client */

/** No fetch implementation can reach this address. */
const nowhere = "reentry://inngest/";

/** What the SDK last posted to /fn/register. */
export const synced = { functions: /** @type {{id: string}[]} */ ([]) };

/** @type {(events: object[]) => string[]} */
let takeEvents = () => [];

/** @type {(steps: object[]) => Promise<unknown>} */
let saveCheckpoint = async () => undefined;

/** @type {(input: string | URL | Request, init?: RequestInit) => Promise<Response>} */
async function answer(input, init) {
  const { pathname } = new URL(input instanceof Request ? input.url : input);
  const body = () => JSON.parse(String(init?.body));
  if (pathname.endsWith("/fn/register")) {
    synced.functions = body().functions;
  } else if (/\/e\/[^/]*$/.test(pathname)) {
    return Response.json({ status: 200, ids: takeEvents(body()) });
  } else if (/\/v1\/checkpoint\/[^/]*\/async$/.test(pathname)) {
    await saveCheckpoint(body().steps);
    return new Response();
  } else if (pathname.endsWith("/v1/signals")) {
    return new Response(null, { status: 404 }); // no run waits for it
  }
  return Response.json({ status: 200 });
}

/** @type {typeof fetch | undefined} */
let diverting;

/**
 * Diverts every client that is created later, overriding the environment.
 * @param {typeof takeEvents} take is given the events that are sent, and returns their IDs
 * @param {typeof saveCheckpoint} save is given the steps of a checkpoint
 */
export function divertAll(take, save) {
  takeEvents = take;
  saveCheckpoint = save;
  Object.assign(process.env, {
    INNGEST_DEV: "1",
    INNGEST_BASE_URL: nowhere,
    INNGEST_API_BASE_URL: nowhere,
    INNGEST_EVENT_API_BASE_URL: nowhere,
    INNGEST_EVENT_KEY: "reentry",
    INNGEST_SIGNING_KEY: "signkey-test-00",
    INNGEST_SIGNING_KEY_FALLBACK: "",
    INNGEST_ENABLE_UNAUTHED_SYNC: "true",
  });
  delete process.env.INNGEST_STREAMING;
  const onward = globalThis.fetch;
  if (onward === diverting) return;
  // A client may have an address of its own, so its requests are recognized by their header.
  globalThis.fetch = diverting = (input, init) => {
    const isSDKs = String(input).startsWith(nowhere) || new Headers(init?.headers).has("x-inngest-sdk");
    return (isSDKs ? answer : onward)(input, init);
  };
}

/**
 * Early releases of version 3 assign to these properties, which must not throw.
 * @type {(prototype: object, name: string, value: unknown) => void}
 */
const pin = (prototype, name, value) => void Object.defineProperty(prototype, name, { get: () => value, set() {}, configurable: true });

/** A package lasts from one job to the next. */
const diverted = new WeakSet();

/**
 * Diverts every client of one copy of the SDK as it is made, whatever its options.
 * @param {{prototype: {loadModeEnvVars?: (this: Client) => void}}} Inngest
 */
export function divertClass({ prototype }) {
  watchSends(prototype);
  if (diverted.has(prototype)) return;
  diverted.add(prototype);
  // Traces, realtime and connect use these with no fetch.
  for (const name of ["apiBaseUrl", "eventBaseUrl"]) pin(prototype, name, nowhere);
  const { loadModeEnvVars } = prototype;
  if (!loadModeEnvVars) return void pin(prototype, "fetch", answer);
  // In version 3 each client has its own fetch, by the time that its constructor calls this.
  prototype.loadModeEnvVars = function () {
    divert(this);
    loadModeEnvVars.call(this);
  };
}

/**
 * Diverts a client even if it was given a fetch of its own, and made by a package's own copy of the SDK.
 * @param {Client} client
 */
export function divert(client) {
  watchSends(Object.getPrototypeOf(client));
  if (Object.hasOwn(client, "fetch")) client.inngestApi.fetch = answer; // version 3 has made a copy
  Object.defineProperty(client, "fetch", { value: answer, configurable: true });
}
