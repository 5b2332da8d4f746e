// Refuses connections: always those to Inngest, those to other machines in a job that
// is offline, and all of them in a sealed job.

import net from "node:net";
import { blocked, intercept } from "./outside.js";
import { job, onJob } from "./scope.js";

/** @param {string} host a name or an address */
export function isBarred(host) {
  const name = host.toLowerCase().replace(/^\[|\]$|\.$/g, "");
  if (job.scratch || /(^|\.)(inngest\.com|inn\.gs)$/.test(name)) return true;
  return job.offline && !/^(localhost|(::ffff:)?127(\.\d+){3}|::1?|0\.0\.0\.0)$/.test(name);
}

/** @param {string} target */
function refusal(target) {
  if (job.scratch) return blocked("connection", target);
  const why = job.offline ? "verify lets nothing leave this machine without --allow-network" : "nothing is sent to Inngest";
  return Object.assign(new Error(`reentry refused a connection to ${target}: ${why}`), { code: "ECONNREFUSED" });
}

/**
 * Reads the arguments of connect or listen.
 * @param {any[]} values
 */
function addressIn(values) {
  const [first, second] = Array.isArray(values[0]) ? values[0] : values;
  const isPath = typeof first === "string" && Number.isNaN(Number(first));
  const given = typeof first === "object" ? Object(first) : { [isPath ? "path" : "port"]: first, host: typeof second === "string" && second };
  const host = String(given.host || "localhost");
  return { host, path: given.path, text: String(given.path || `${host}:${Number(given.port) || 0}`) };
}

// Every TCP connection begins here, also those of tls, http2, WebSocket and undici.
intercept(net.Socket.prototype, "connect", (connect, socket, values) => {
  const { host, path, text } = addressIn(values);
  if (!isBarred(path ? "localhost" : host)) return Reflect.apply(connect, socket, values);
  const error = refusal(text);
  socket.connecting = true; // so that writes wait for the error
  setImmediate(() => socket.destroy(error));
  return socket;
});

intercept(net.Server.prototype, "listen", (listen, server, values) => {
  if (!job.scratch) return Reflect.apply(listen, server, values);
  const error = refusal(`listening on ${addressIn(values).text}`);
  setImmediate(() => server.emit("error", error));
  return server;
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
    intercept(object, name, (method, self, values) => {
      const [host, callback] = [String(hostIn(values) || "localhost"), values.at(-1)];
      if (!isBarred(host)) return Reflect.apply(method, self, values);
      if (promises) return Promise.reject(refusal(host));
      if (typeof callback !== "function" || name === "bind") throw refusal(host);
      process.nextTick(callback, refusal(host));
    });
  }
}

let guardsDatagrams = false;

onJob(() => {
  if (!(job.offline || job.scratch) || guardsDatagrams) return;
  guardsDatagrams = true;
  guard(require("node:dgram").Socket.prototype, ["send", "connect", ...(job.scratch ? ["bind"] : [])], (values) =>
    values.slice(1).findLast((value) => typeof value === "string"),
  );
  const dns = require("node:dns");
  for (const api of [dns, dns.promises]) {
    const queries = Object.keys(api).filter((name) => /^(resolve|reverse)/.test(name));
    guard(api, ["lookup", "lookupService", ...queries], ([host]) => host, api !== dns);
    guard(api.Resolver.prototype, queries, ([host]) => host, api !== dns);
  }
});
