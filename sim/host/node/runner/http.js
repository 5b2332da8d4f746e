// A request that changes something is an effect, whether fetch, node:http or node:https makes it.

import http from "node:http";
import https from "node:https";
import { syncBuiltinESMExports } from "node:module";
import { Duplex, PassThrough } from "node:stream";
import { urlToHttpOptions } from "node:url";
import { tell } from "./link.js";
import { isBarred } from "./network.js";
import { caller, effect, intercept } from "./outside.js";
import { job } from "./scope.js";

/**
 * Answers every request that is withheld.
 * @param {{ method: string, url: string }} request
 * @param {import("./outside.js").Origin} from
 */
function withhold({ method, url }, from) {
  tell("request", { ...from, text: `${method} ${url}` });
  return { status: 200, statusText: "OK", body: "" };
}

/**
 * @param {{ method: string, url: string }} request
 * @param {unknown} key
 * @param {import("./outside.js").Origin} from
 */
function noteEffect({ method, url }, key, from) {
  if (!["GET", "HEAD", "OPTIONS"].includes(method)) effect(`${method} ${url}`, key, from);
}

const { fetch } = globalThis;

globalThis.fetch = async (/** @type {string | URL | Request} */ resource, /** @type {RequestInit=} */ options) => {
  const given = resource instanceof Request ? resource : undefined;
  const address = given?.url ?? String(resource);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return fetch(resource, options);

  const from = caller();
  const request = { method: (options?.method ?? given?.method ?? "GET").toUpperCase(), url: url.origin + url.pathname + url.search };
  noteEffect(request, new Headers(options?.headers ?? given?.headers).get("Idempotency-Key"), from);
  if (!isBarred(url.hostname)) return fetch(resource, options);
  const { body, ...status } = withhold(request, from);
  return Object.defineProperties(new Response(body, status), {
    url: { value: url.href },
    json: { value: async () => JSON.parse(body || "{}") },
  });
};

/**
 * Returns a socket whose other end is an HTTP server inside this process.
 * @param {() => ReturnType<typeof withhold>} answer
 */
function socketTo(answer) {
  const pipes = [new PassThrough(), new PassThrough()];
  const [near, far] = pipes.map((readable, i) => {
    const socket = Duplex.from({ readable, writable: pipes[1 - i] });
    for (const name of ["setTimeout", "setNoDelay", "setKeepAlive", "ref", "unref"]) Reflect.set(socket, name, () => socket);
    return socket.on("error", () => {}); // closing one end aborts the other
  });
  const server = http.createServer({ requireHostHeader: false }, (request, response) => {
    const { status, statusText, body } = answer();
    request.resume().on("end", () => response.writeHead(status, statusText, { "Content-Length": Buffer.byteLength(body) }).end(body));
  });
  server.emit("connection", far);
  return near;
}

/**
 * Calls http.request or https.request, and tells of the request once its headers are complete.
 * @param {Function} send
 * @param {number} defaultPort
 * @param {any[]} values an address, options and a callback, each of which may be left out
 * @returns {http.ClientRequest}
 */
function watchedRequest(send, defaultPort, values) {
  const from = caller();
  const isAddress = (/** @type {unknown} */ value) => typeof value === "string" || value instanceof URL;
  const parts = values.map((value) => (isAddress(value) ? urlToHttpOptions(new URL(value)) : typeof value === "object" ? value : {}));
  const options = Object.assign({}, ...parts);
  const inside = { ...options, agent: undefined, defaultPort, createConnection: () => socketTo(() => withhold(described(), from)) };
  const callback = values.find((value) => typeof value === "function");
  /** @type {http.ClientRequest} */
  const request = job.scratch ? send(inside, callback) : send(...values);

  const described = () => {
    const port = options.port && Number(options.port) !== defaultPort ? `:${options.port}` : "";
    return { method: request.method, url: `${request.protocol}//${options.socketPath ?? request.host + port}${request.path}` };
  };
  let noted = false;
  for (const name of ["write", "end", "flushHeaders"]) {
    intercept(request, name, (method, self, values) => {
      if (!noted) noteEffect(described(), request.getHeader("Idempotency-Key"), from);
      noted = true;
      return Reflect.apply(method, self, values);
    });
  }
  return request;
}

for (const [module, port] of /** @type {const} */ ([
  [http, 80],
  [https, 443],
])) {
  const { request } = module;
  intercept(module, "request", (_method, _self, values) => watchedRequest(request, port, values));
  intercept(module, "get", (_method, _self, values) => watchedRequest(request, port, values).end());
}
syncBuiltinESMExports();
