// A fetch that sends nothing, and is answered by mocks.

/**
 * @param {unknown} url
 * @param {{ method?: string, body?: unknown, headers?: Record<string, unknown> | Iterable<[string, unknown]> }} [options]
 */
async function fetch(url, options) {
  const headers = options?.headers ?? {};
  const pairs = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
  const [status, body, error] = host.request(
    (options?.method ?? "GET").toUpperCase(),
    String(url),
    String(options?.body ?? ""),
    Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), String(value)])),
  );
  if (error) throw new TypeError(error);
  const isType = (/** @type {string} */ name) => name.toLowerCase() === "content-type";
  return {
    ok: status >= 200 && status < 300,
    status,
    statusText: status === 200 ? "OK" : "",
    url: String(url),
    headers: { get: (/** @type {string} */ name) => (isType(name) ? "application/json" : null), has: isType },
    text: async () => body,
    json: async () => JSON.parse(body),
  };
}

Object.assign(globalThis, { fetch });
