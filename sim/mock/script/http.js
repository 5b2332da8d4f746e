// The mock answer to an HTTP request.

import { perform } from "./calls.js";
import { modelReply } from "./models.js";

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text; // a form, or a file
  }
}

/**
 * Throws for a request that is made to fail.
 * @param {{ method: string, url: string, body: string }} request
 * @param {Pick<import("./calls.js").Call, "kind" | "key" | "from">} known
 * @returns {{ status: number, answer: unknown }}
 */
export function answerRequest({ method, url, body }, known) {
  const resource = url.split("?")[0];
  // A long part of a path is an ID or a secret, and may differ in each schedule.
  const answerName = `${method} ${resource.replace(/(?<=\w\/(?:.*\/)?)(?=[^/]*\d)[^/]{13,}/g, "*")}`;
  const sent = body ? parsed(body) : undefined;
  /** @type {import("./calls.js").Call} */
  const call = { ...known, name: `${method} ${url}`, answerName, sent, isHTTP: true };
  const isModel = known.kind === "model" && modelReply(url, sent, "") !== undefined;
  const setsFields = known.kind !== "read" && method !== "DELETE" && sent?.constructor === Object;
  if (isModel) call.returns = "text";
  else if (method === "GET") call.resource = resource;
  else if (setsFields) Object.assign(call, { resource, does: "update", data: [sent] });
  const { answer } = perform(call);
  if (answer?.$status) return { status: answer.$status, answer: {} };
  return { status: 200, answer: isModel ? modelReply(url, sent, answer) : answer };
}
