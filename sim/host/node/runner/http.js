// A request that changes something is an effect, whether fetch, node:http or node:https makes it.
// In a sealed job, the mock world answers it.

import http from "node:http";
import https from "node:https";
import { syncBuiltinESMExports } from "node:module";
import { Duplex, PassThrough } from "node:stream";
import { urlToHttpOptions } from "node:url";
import { answerRequest } from "../../../mock/script/http.js";
import { ask, tell } from "./link.js";
import { isBarred } from "./network.js";
import { caller, effect, intercept } from "./outside.js";
import { job } from "./scope.js";

/** @typedef {{ method: string, url: string, body: string, headers: Record<string, unknown> }} Sent */

/** A request's kind and key are near the start of its body. */
const mostBody = 64 << 10;

/**
 * @param {Sent} request
 * @returns {Pick<import("../../../mock/script/calls.js").Call, "kind" | "key">}
 */
function classify(request) {
  const headers = Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, String(value)]));
  return Object(ask("classify", { ...request, body: request.body.slice(0, mostBody), headers }));
}

/**
 * Records a request that no mock answers.
 * @param {Sent} request
 * @param {import("./outside.js").Origin} from
 */
function noteEffect(request, from) {
  const { kind, key } = classify(request);
  if (kind !== "read") effect(`${request.method} ${request.url}`, key, from, kind);
}

/**
 * Answers a request in a sealed job. It throws if the request is made to fail.
 * @param {Sent} request
 * @param {import("./outside.js").Origin} from
 */
function mocked(request, from) {
  const { status, answer } = answerRequest(request, { ...classify(request), from });
  return { status, answer, body: typeof answer === "string" ? answer : JSON.stringify(answer) };
}

const statusesWithNoBody = [204, 205, 304];

/** @type {(reply: ReturnType<typeof mocked>, method: string, url: URL) => Response} */
function responseFor({ status, answer, body }, method, url) {
  const hasBody = method !== "HEAD" && !statusesWithNoBody.includes(status);
  const headers = { "content-type": "application/json" };
  const response = new Response(hasBody ? body : null, { status, statusText: http.STATUS_CODES[status], headers });
  // json returns the answer itself, since JSON text can't hold its dates, methods or proxies.
  return Object.defineProperties(response, { url: { value: url.href }, json: { value: async () => answer, writable: true, configurable: true } });
}

const { fetch } = globalThis;

globalThis.fetch = async (/** @type {string | URL | Request} */ resource, /** @type {RequestInit=} */ options) => {
  const given = resource instanceof Request ? resource : undefined;
  const address = given?.url ?? String(resource);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return fetch(resource, options);

  const from = caller();
  const sent = options?.body ?? (given?.body && job.scratch ? await given.text() : "");
  const request = {
    method: (options?.method ?? given?.method ?? "GET").toUpperCase(),
    url: url.origin + url.pathname + url.search,
    body: typeof sent === "string" || sent instanceof URLSearchParams ? String(sent) : "",
    headers: Object.fromEntries(new Headers(options?.headers ?? given?.headers)),
  };
  let reply = { status: 200, body: "", answer: /** @type {unknown} */ ({}) };
  if (job.scratch) {
    (options?.signal ?? given?.signal)?.throwIfAborted();
    try {
      reply = mocked(request, from);
    } catch (cause) {
      throw new TypeError("fetch failed", { cause });
    }
  } else {
    noteEffect(request, from);
    if (!isBarred(url.hostname)) return fetch(resource, options);
    tell("request", { ...from, text: `${request.method} ${request.url}` });
  }
  return responseFor(reply, request.method, url);
};

/**
 * Returns a socket whose other end is an HTTP server inside this process.
 * @param {() => ReturnType<typeof mocked>} answer
 */
function socketTo(answer) {
  const pipes = [new PassThrough(), new PassThrough()];
  const [near, far] = pipes.map((readable, i) => {
    const socket = Duplex.from({ readable, writable: pipes[1 - i] });
    for (const name of ["setTimeout", "setNoDelay", "setKeepAlive", "ref", "unref"]) Reflect.set(socket, name, () => socket);
    return socket.on("error", () => {}); // closing one end aborts the other
  });
  const server = http.createServer({ requireHostHeader: false }, (request, response) => {
    request.resume().on("end", () => {
      try {
        const { status, body } = answer();
        response.writeHead(status, { "Content-Type": "application/json", "Content-Length": Buffer.byteLength(body) }).end(body);
      } catch (error) {
        near.destroy(Object.assign(Object(error), { code: "ECONNRESET" }));
      }
    });
  });
  server.emit("connection", far);
  return near;
}

/**
 * Calls http.request or https.request, and tells of the request once it is complete.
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
  const inside = { ...options, agent: undefined, defaultPort, createConnection: () => socketTo(() => mocked(described(), from)) };
  const callback = values.find((value) => typeof value === "function");
  /** @type {http.ClientRequest} */
  const request = job.scratch ? send(inside, callback) : send(...values);

  let body = "";
  const described = () => {
    const port = options.port && Number(options.port) !== defaultPort ? `:${options.port}` : "";
    const url = `${request.protocol}//${options.socketPath ?? request.host + port}${request.path}`;
    return { method: request.method, url, body, headers: request.getHeaders() };
  };
  for (const name of ["write", "end"]) {
    intercept(request, name, (method, self, values) => {
      if (body.length < mostBody && (typeof values[0] === "string" || values[0] instanceof Uint8Array)) body += Buffer.from(values[0]);
      if (name === "end" && !job.scratch && !request.writableEnded) noteEffect(described(), from);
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
