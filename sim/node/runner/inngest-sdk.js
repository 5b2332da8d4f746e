// Finds a file's Inngest functions, and serves them. The SDK has no public way to
// a function's handler or client, nor to a client's options, so this file and
// inngest-api.js use fields that its types call private.
import { divert, synced } from "./inngest-api.js";

/**
 * @typedef {{middleware?: unknown[], checkpointing?: unknown, experimentalCheckpointing?: unknown}} Options
 * @typedef {{id: string, funcs?: InngestFunction[], options: Options, inngestApi: {fetch: typeof fetch}}} Client
 * @typedef {{step: object, attempt: number}} Context
 * @typedef {(context: Context) => unknown} Handler
 * @typedef {{id(prefix?: string): string, opts: Options, client: Client, fn: Handler, onFailureFn?: Handler}} InngestFunction
 * @typedef {(request: Request) => Promise<Response>} Endpoint
 * @typedef {(options: object) => Endpoint} Serve
 */

/** A function that a package made lasts from one job to the next. */
const watched = new WeakSet();

export const address = "http://localhost/api/inngest";

/**
 * @param {any} value whatever a file exports
 * @returns {value is InngestFunction}
 */
const isFunction = (value) => typeof value?.createExecution === "function" && typeof value.id === "function";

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
 * Serves the exported functions, and all others of their clients, which they may invoke.
 * @param {unknown} exports
 * @param {Serve} serve
 * @param {string} major the SDK's version
 * @param {(handler: Handler) => Handler} watch
 */
export async function sync(exports, serve, major, watch) {
  const exported = new Set(functionsIn(exports));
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
    const response = await endpoint(new Request(address, { method: "PUT", body: "{}", headers: { host: "localhost" } }));
    if (!response.ok) return { endpoints, functions: [], refusal: await response.text() };
    for (const config of synced.functions) {
      const own = all.get(config.id);
      const { opts } = own ?? /** @type {InngestFunction} */ (all.get(config.id.replace(/-failure$/, "")));
      const checkpointing = opts.checkpointing ?? client.options.checkpointing;
      endpoints.set(config.id, endpoint);
      functions.push({
        ...config,
        shortID: config.id.slice(client.id.length + 1),
        exported: own !== undefined && exported.has(own),
        checkpoints: Boolean(checkpointing ?? opts.experimentalCheckpointing ?? client.options.experimentalCheckpointing ?? major !== "3"),
        middleware: Boolean(opts.middleware?.length || client.options.middleware?.length),
      });
    }
  }
  return { endpoints, functions };
}
