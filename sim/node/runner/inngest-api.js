// Stands in for Inngest's APIs, so that nothing the SDK sends leaves the process.

/** @typedef {import("./inngest-sdk.js").Client} Client */

/** No fetch of any make can reach this. */
const nowhere = "reentry://inngest/";

/** What the SDK last posted to /fn/register. */
export const synced = { functions: /** @type {{id: string}[]} */ ([]) };

/** @type {(events: object[]) => string[]} */
let takeEvents = () => [];

/** @type {typeof fetch} */
async function answer(input, init) {
  const { pathname } = new URL(input instanceof Request ? input.url : input);
  const body = () => JSON.parse(String(init?.body));
  if (pathname.endsWith("/fn/register")) {
    synced.functions = body().functions;
  } else if (/\/e\/[^/]*$/.test(pathname)) {
    return Response.json({ status: 200, ids: takeEvents(body()) });
  }
  return Response.json({ status: 200 });
}

/** @type {typeof fetch | undefined} */
let diverting;

/**
 * Diverts every client that is yet to be made, whatever the environment held.
 * @param {typeof takeEvents} take is given the events that are sent, and returns their IDs
 */
export function divertAll(take) {
  takeEvents = take;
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
  // A client may have an address of its own, so its requests are known by their header.
  globalThis.fetch = diverting = (input, init) => {
    const isSDKs = String(input).startsWith(nowhere) || new Headers(init?.headers).has("x-inngest-sdk");
    return (isSDKs ? answer : onward)(input, init);
  };
}

/**
 * Diverts a client even if it was given a fetch of its own.
 * @param {Client} client
 */
export function divert(client) {
  if (Object.hasOwn(client, "fetch")) client.inngestApi.fetch = answer; // version 3 has made a copy
  Object.defineProperty(client, "fetch", { value: answer, configurable: true });
}
