// Stands in for the SDK's serve and connect, whatever the framework. It keeps the functions that they are given, and opens no port or connection.
import { createRequire } from "node:module";
import net from "node:net";
import "./network.js"; // so that listen is intercepted here first
import { intercept } from "./outside.js";
import { job, onJob } from "./scope.js";

/** @typedef {{functions?: unknown[], apps?: Served[]}} Served */

/** The functions that the program has served while it was loading. @type {unknown[]} */
let served = [];
let isLoading = true;

let awaitsClose = () => {};

/** Settles when the program waits for its connection to close, which is as far as it loads. */
export const connected = () => new Promise((resolve) => (awaitsClose = () => resolve(undefined)));

onJob(() => {
  served = [];
  isLoading = true;
});

/** Returns the functions that were served. After this the program has loaded. */
export function takeServed() {
  isLoading = false;
  return served;
}

/** @param {Served} options */
function serve({ functions = [], apps = [] }) {
  served.push(...functions);
  apps.forEach(serve);
  const handler = () => new Response("reentry calls these functions itself", { status: 501 });
  return Object.assign(handler, { GET: handler, POST: handler, PUT: handler });
}

/** @param {Served} options */
async function connect(options) {
  serve(options);
  const connection = { connectionId: "reentry", state: "ACTIVE", close: async () => {} };
  return Object.defineProperty(connection, "closed", { get: () => (awaitsClose(), new Promise(() => {})) });
}

/** @param {Served} options */
const createServer = (options) => require("node:http").createServer(serve(options));

/** @type {(fastify: unknown, options: Served, done: () => void) => void} */
const fastifyPlugin = (_fastify, options, done) => (serve(options), done());

// The bundle calls this in place of an import such as "inngest/next".
Reflect.set(globalThis, Symbol.for("reentry.serve"), (/** @type {string} */ specifier) => {
  const exports = Object.assign(fastifyPlugin.bind(null), { serve, connect, createServer, fastifyPlugin });
  for (const name of ["endpointAdapter", "createEndpointServer", "ConnectionState"]) {
    Object.defineProperty(exports, name, { get: () => createRequire(job.entry)(specifier)[name] });
  }
  return exports;
});

// The user's own server may have the port already, and a sealed job may not listen.
intercept(net.Server.prototype, "listen", (listen, server, values) => {
  if (!isLoading || served.length === 0) return Reflect.apply(listen, server, values);
  server.address = () => ({ address: "127.0.0.1", family: "IPv4", port: 0 });
  if (typeof values.at(-1) === "function") server.once("listening", values.at(-1));
  process.nextTick(() => server.emit("listening"));
  return server;
});
