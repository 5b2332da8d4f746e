// Finds a file's Inngest functions, and serves them. The SDK has no public way to get
// a function's handler or client, or a client's options, so this file uses the private fields
// fn, onFailureFn, client, options and middleware. TestEachRelease checks them on each release.
import { divert, synced } from "./inngest-api.js";
import { acceptAnyEvent } from "./schemas.js";
import { takeServed } from "./inngest-serve.js";
import { job } from "./scope.js";

/**
 * @typedef {{middleware?: unknown[], checkpointing?: unknown, experimentalCheckpointing?: unknown}} Options
 * @typedef {{id: string, funcs?: InngestFunction[], options?: Options, middleware?: Promise<unknown[]>, inngestApi: {fetch: typeof fetch}}} Client
 * @typedef {{step: object, attempt: number}} Context
 * @typedef {(context: Context) => unknown} Handler
 * @typedef {{id(prefix?: string): string, opts: Options, client: Client, fn: Handler, onFailureFn?: Handler}} InngestFunction
 * @typedef {(request: Request) => Promise<Response>} Endpoint
 * @typedef {(options: object) => Endpoint} Serve
 */

/** A function that a package made lasts from one job to the next. */
const watched = new WeakSet();

/**
 * As on a server, an app is registered once and not for each job. The key is its functions' IDs.
 * @type {Map<string, {code: string, configs: typeof synced.functions}>}
 */
const registrations = new Map();

export const address = "http://localhost/api/inngest";

/**
 * Early releases of version 3 read a body only if it has a length.
 * @param {string} url
 * @param {string} method
 * @param {string} body
 */
export const requestTo = (url, method, body) =>
  new Request(url, { method, body, headers: { host: "localhost", "content-length": String(Buffer.byteLength(body)) } });

/**
 * Makes the clients of an early release list their functions, as later ones do, so that any can be invoked.
 * @param {{prototype: {funcs?: InngestFunction[]}}} Inngest
 */
export function listFunctions({ prototype }) {
  if ("funcs" in prototype) return;
  prototype.funcs = [];
  // Each client assigns its own createFunction, or else inherits it.
  const listing = (/** @type {Function} */ create) =>
    /** @this {Client} */
    function (/** @type {unknown[]} */ ...given) {
      const fn = create.apply(this, given);
      this.funcs = [...(this.funcs ?? []), fn];
      return fn;
    };
  let inherited = Reflect.get(prototype, "createFunction");
  inherited &&= listing(inherited);
  Object.defineProperty(prototype, "createFunction", {
    get: () => inherited,
    set(create) {
      Object.defineProperty(this, "createFunction", { value: listing(create), writable: true, configurable: true });
    },
  });
}

/**
 * @param {any} value whatever a file exports
 * @returns {value is InngestFunction}
 */
const isFunction = (value) => typeof value?.id === "function" && typeof value.opts === "object" && "client" in value;

/**
 * Looks in the exports, and in the arrays and plain objects among them.
 * @param {unknown} value
 * @returns {InngestFunction[]}
 */
function functionsIn(value, depth = 0) {
  if (isFunction(value)) return [value];
  if (typeof value !== "object" || value === null || depth > 3) return [];
  const isPlain = depth === 0 || Array.isArray(value) || [null, Object.prototype].includes(Object.getPrototypeOf(value));
  return isPlain ? Object.values(value).flatMap((inner) => functionsIn(inner, depth + 1)) : [];
}

/**
 * Serves the functions that the file exports or serves, and all others of their clients, which they may invoke.
 * @param {unknown} exports
 * @param {Serve} serve
 * @param {string} major the SDK's version
 * @param {(handler: Handler) => Handler} watch
 */
export async function sync(exports, serve, major, watch) {
  const named = functionsIn(exports);
  const exported = new Set([...named, ...takeServed().filter(isFunction)]);
  /** @type {Map<string, Endpoint>} */
  const endpoints = new Map();
  const functions = [];
  for (const client of new Set([...exported].map((fn) => fn.client))) {
    /** @type {Map<string, InngestFunction>} */
    const all = new Map();
    for (const fn of [...exported].filter((fn) => fn.client === client)) {
      if (all.has(fn.id(client.id))) return { endpoints, functions: [], refusal: `two of them have the ID ${JSON.stringify(fn.id())}` };
      all.set(fn.id(client.id), fn);
    }
    for (const fn of client.funcs ?? []) {
      if (!all.has(fn.id(client.id))) all.set(fn.id(client.id), fn);
    }
    for (const fn of all.values()) {
      if (watched.has(fn)) continue;
      watched.add(fn);
      fn.fn = watch(fn.fn);
      fn.onFailureFn &&= watch(fn.onFailureFn);
    }
    divert(client);
    const endpoint = serve({ client, functions: [...all.values()], skipSignatureValidation: true });
    const ids = JSON.stringify([...all.keys()]);
    let registered = registrations.get(ids);
    if (registered?.code !== job.code) {
      const response = await endpoint(requestTo(address, "PUT", "{}"));
      if (!response.ok) return { endpoints, functions: [], refusal: await response.text() };
      registered = { code: job.code, configs: synced.functions };
      registrations.set(ids, registered);
    }
    for (const config of registered.configs) {
      const own = all.get(config.id);
      const fn = own ?? /** @type {InngestFunction} */ (all.get(config.id.replace(/-failure$/, "")));
      const { opts } = fn;
      const { options = {} } = client;
      const asked = opts.checkpointing ?? options.checkpointing ?? opts.experimentalCheckpointing ?? options.experimentalCheckpointing;
      const checkpoints = Boolean(asked ?? major !== "3");
      // Each step is saved at once, and real time never ends a request, so that a trace can be repeated.
      if (checkpoints) fn.opts = { ...opts, checkpointing: { bufferedSteps: 1, maxRuntime: 0, maxInterval: 0 } };
      acceptAnyEvent(fn);
      endpoints.set(config.id, endpoint);
      functions.push({
        ...config,
        shortID: config.id.slice(client.id.length + 1),
        exported: own !== undefined && exported.has(own),
        onlyServed: !named.includes(fn),
        checkpoints,
        // An early client keeps no options, and its list begins with the SDK's logger.
        middleware: Boolean(opts.middleware?.length || (client.options ? options.middleware : (await client.middleware)?.slice(1))?.length),
      });
    }
  }
  return { endpoints, functions };
}
