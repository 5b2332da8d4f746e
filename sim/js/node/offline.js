// A fetch that sends nothing, for a workflow that is run hundreds of times.

/** @typedef {Record<string, unknown> | Iterable<[string, unknown]>} HeaderList */

/** @param {HeaderList} headers */
function idempotencyKey(headers) {
  const pairs = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
  return String(pairs.find(([name]) => name.toLowerCase() === "idempotency-key")?.[1] ?? "");
}

/**
 * @param {unknown} url
 * @param {{ method?: string, headers?: HeaderList }} [options]
 */
async function fetch(url, options) {
  const method = (options?.method ?? "GET").toUpperCase();
  const name = `${method} ${String(url)}`;
  if (!["GET", "HEAD", "OPTIONS"].includes(method)) host.effect(name, idempotencyKey(options?.headers ?? {}));
  host.request(name);
  return {
    ok: true,
    status: 200,
    statusText: "OK",
    url: String(url),
    headers: { get: () => null, has: () => false },
    text: async () => "",
    json: async () => ({}),
  };
}

Object.assign(globalThis, { fetch });
