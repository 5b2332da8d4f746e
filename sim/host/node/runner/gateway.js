// Makes the requests of step.ai.infer and step.fetch, which Inngest's server makes in production.
// They go through the global fetch, so they are effects, and a sealed job gets mock answers.

/**
 * @typedef {{url?: string, headers?: Record<string, string>, auth_key?: string, format?: string, method?: string, body?: unknown}} GatewayOptions
 * @typedef {{url?: string, headers?: Record<string, string>, authKey?: string, format?: string, onCall?: Function}} Model
 */

/** @type {(name: string, message: string, stack?: string) => Error} */
const failure = (name, message, stack = "") => Object.assign(new Error(message), { name, stack });

/** @param {any} thrown by fetch, which keeps the reason in its cause */
const reason = (thrown) => String(thrown?.cause?.message || thrown?.cause?.code || thrown?.message || thrown);

/**
 * Any status but a success fails the attempt.
 * @param {GatewayOptions} options
 * @returns {Promise<unknown>}
 */
async function callModel({ url = "", headers, auth_key: key = "", format, body }) {
  let details = "";
  try {
    const address = new URL(url);
    const sent = new Headers({ "content-type": "application/json" });
    if (format === "gemini") address.searchParams.append("key", key);
    else if (format === "anthropic") sent.append("x-api-key", key);
    else sent.append("authorization", format === "bedrock" ? key : `Bearer ${key}`);
    for (const [name, value] of Object.entries(headers ?? {})) sent.append(name, value);
    const response = await fetch(address, { method: "POST", headers: sent, body: JSON.stringify(body) });
    if (response.status <= 299) return await response.json();
    details = await response.text();
    throw new Error(`unsuccessful status code: ${response.status}`);
  } catch (thrown) {
    throw failure("AIGatewayError", `Error making AI request: ${reason(thrown)}`, details);
  }
}

/**
 * The server sends a body that is not JSON as a JSON string.
 * @param {unknown} body
 */
function asJSON(body) {
  if (typeof body !== "string") throw new Error("the body is not a string");
  try {
    JSON.parse(body);
    return body;
  } catch {
    return JSON.stringify(body);
  }
}

/**
 * Any status is a result.
 * @param {GatewayOptions} options
 */
async function callURL({ url = "", method, headers, body }) {
  try {
    const response = await fetch(url, { method: method || "POST", headers, body: body ? asJSON(body) : undefined });
    return { url, headers: Object.fromEntries(response.headers), body: await response.text(), status_code: response.status };
  } catch (thrown) {
    throw failure("GatewayError", `Error making gateway request: ${reason(thrown)}`);
  }
}

/** The handler of each op that the SDK leaves to the gateway. */
export const gatewayOps = { AIGateway: callModel, Gateway: callURL };

/**
 * Makes the request that step.ai.infer asks for, and returns the model's answer.
 * @param {{model: Model, body: unknown}} options
 */
export async function infer({ model, body }) {
  const adjusted = { ...model };
  model.onCall?.(adjusted, body);
  return callModel({ ...adjusted, auth_key: adjusted.authKey, body });
}

/**
 * Makes the request that step.fetch asks for. Of a Request, the SDK reads only the URL and the headers.
 * @param {string | URL | Request} input
 * @param {RequestInit} [init]
 */
export function fetchStep(input, init) {
  const [url, headers] = input instanceof Request ? [input.url, input.headers] : [String(input), new Headers(init?.headers)];
  return callURL({ url, method: init?.method ?? "GET", headers: Object.fromEntries(headers), body: init?.body });
}

/**
 * A result that the user gave for step.fetch is the response's body, unless it is a whole response.
 * @param {any} result
 */
export const asResponse = (result) =>
  result?.status_code ? result : { status_code: 200, headers: { "content-type": "application/json" }, body: JSON.stringify(result) };
