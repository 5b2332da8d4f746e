// Mock data has only the fields that the code reads, so in a sealed job no event is checked against its schema.
// This uses the private fields opts, schemas and _send of Inngest's SDK.

import { intercept } from "./outside.js";
import { job } from "./scope.js";

const anything = { "~standard": { version: 1, vendor: "reentry", validate: (/** @type {unknown} */ value) => ({ value }) } };

/** @param {any} event a name, or what eventType returns */
const nameOf = (event) => event?.name ?? event;

const relaxed = new WeakSet();

/**
 * Has a function accept any event, and its client send any.
 * @param {{opts: any, client: any}} fn
 */
export function acceptAnyEvent(fn) {
  if (!job.scratch) return;
  const { opts, client } = fn;
  const plain = (/** @type {any} */ trigger) => (trigger.schema || trigger.event?.schema ? { event: nameOf(trigger.event), if: trigger.if } : trigger);
  if (Array.isArray(opts.triggers)) fn.opts = { ...opts, triggers: opts.triggers.map(plain) };
  if (relaxed.has(client)) return;
  relaxed.add(client);
  const ofMiddleware = client.schemas?.runtimeSchemas ?? {};
  for (const name of Object.keys(ofMiddleware)) ofMiddleware[name] = anything;
  const unchecked = (/** @type {any} */ event) => (typeof event?.validate === "function" ? { ...event, validate() {} } : event);
  intercept(client, "_send", (send, self, [{ payload, ...rest }]) =>
    send.call(self, { ...rest, payload: Array.isArray(payload) ? payload.map(unchecked) : unchecked(payload) }),
  );
}

/**
 * Returns a step tool's second argument without its schema.
 * @param {string} tool
 * @param {any} argument
 */
export function withoutSchema(tool, argument) {
  if (!job.scratch) return argument;
  if (tool === "waitForEvent" && argument?.event?.schema) return { ...argument, event: nameOf(argument.event) };
  return tool === "publish" && argument?.config?.schema ? { ...argument, config: { ...argument.config, schema: anything } } : argument;
}
