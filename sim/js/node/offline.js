// A fetch that sends nothing, for a workflow that is run hundreds of times.

/**
 * @param {unknown} url
 * @param {{ method?: string }} [options]
 */
async function fetch(url, options) {
  host.request(`${(options?.method ?? "GET").toUpperCase()} ${String(url)}`);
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
