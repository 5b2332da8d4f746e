// A fetch that changes something is an effect. Nothing goes to Inngest, and in a
// rehearsal that is offline nothing leaves this machine.

import net from "node:net";
import { ask, tell } from "./link.js";
import { job, onJob, origin } from "./scope.js";

/** @param {string} host a name or an address */
function isBarred(host) {
  const name = host.toLowerCase().replace(/^\[|\]$|\.$/g, "");
  if (/(^|\.)(inngest\.com|inn\.gs)$/.test(name)) return true;
  return job.offline && !/^(localhost|(::ffff:)?127(\.\d+){3}|::1?|0\.0\.0\.0)$/.test(name);
}

/** @param {string} host */
function refusal(host) {
  const why = job.offline ? "verify lets nothing leave this machine without --allow-network" : "nothing is sent to Inngest";
  return Object.assign(new Error(`reentry refused a connection to ${host}: ${why}`), { code: "ECONNREFUSED" });
}

const { fetch } = globalThis;

globalThis.fetch = async (/** @type {string | URL | Request} */ resource, /** @type {RequestInit=} */ options) => {
  const request = resource instanceof Request ? resource : undefined;
  const address = request?.url ?? String(resource);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return fetch(resource, options);

  const method = (options?.method ?? request?.method ?? "GET").toUpperCase();
  const said = { ...origin(), text: `${method} ${url.origin}${url.pathname}${url.search}` };
  if (method !== "GET" && method !== "HEAD") {
    ask("effect", { ...said, key: new Headers(options?.headers ?? request?.headers).get("Idempotency-Key") ?? "" });
  }
  if (!isBarred(url.hostname)) return fetch(resource, options);
  tell("request", said);
  return Object.defineProperties(new Response("", { statusText: "OK" }), { url: { value: url.href }, json: { value: async () => ({}) } });
};

// Every TCP connection begins here, also those of http, tls and fetch.
net.Socket.prototype.connect = new Proxy(net.Socket.prototype.connect, {
  apply(connect, socket, values) {
    const [first, second] = Array.isArray(values[0]) ? values[0] : values;
    const target = typeof first === "object" ? Object(first) : { host: typeof second === "string" ? second : undefined };
    const host = String(target.host || "localhost");
    if (target.path || !isBarred(host)) return Reflect.apply(connect, socket, values);
    socket.connecting = true; // so that writes wait for the error
    setImmediate(() => socket.destroy(refusal(host)));
    return socket;
  },
});

/**
 * Has methods fail when they are given a host that is barred.
 * @param {object} object
 * @param {string[]} names
 * @param {(values: unknown[]) => unknown} hostIn
 * @param {boolean} [promises] whether they return one, or take a callback
 */
function guard(object, names, hostIn, promises) {
  for (const name of names) {
    /** @type {ProxyHandler<Function>} */
    const guarding = {
      apply(method, self, values) {
        const [host, callback] = [hostIn(values), values.at(-1)];
        if (typeof host !== "string" || host === "" || !isBarred(host)) return Reflect.apply(method, self, values);
        if (promises) return Promise.reject(refusal(host));
        if (typeof callback !== "function") throw refusal(host);
        process.nextTick(callback, refusal(host));
      },
    };
    Reflect.set(object, name, new Proxy(Reflect.get(object, name), guarding));
  }
}

let guardsDatagrams = false;

onJob(() => {
  if (!job.offline || guardsDatagrams) return;
  guardsDatagrams = true;
  guard(require("node:dgram").Socket.prototype, ["send", "connect"], (values) =>
    values.slice(1).findLast((value) => typeof value === "string"),
  );
  const dns = require("node:dns");
  for (const api of [dns, dns.promises]) {
    const queries = Object.keys(api).filter((name) => /^(resolve|reverse)/.test(name));
    guard(api, ["lookup", "lookupService", ...queries], ([host]) => host, api !== dns);
    guard(api.Resolver.prototype, queries, ([host]) => host, api !== dns);
  }
});
