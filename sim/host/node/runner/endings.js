// Tells Go why the program ends, when it does so by itself.

import { inspect, types } from "node:util";
import { ask, tell } from "./link.js";
import { isStale, origin } from "./scope.js";

/**
 * @param {unknown} thrown
 * @returns {thrown is Error}
 */
export const isError = (thrown) => types.isNativeError(thrown) || thrown instanceof Error;

/** @param {unknown} thrown */
export const stackOf = (thrown) => (isError(thrown) ? String(thrown.stack) : "");

/** @param {unknown} thrown */
const describe = (thrown) => (isError(thrown) ? Error.prototype.toString.call(thrown) : inspect(thrown));

/**
 * Waits for Go to end the process.
 * @param {string} code
 * @param {string} text
 * @param {string} stack
 */
export function halt(code, text, stack) {
  if (!isStale()) ask("crash", { code, text, stack });
}

/**
 * Halts for something that was thrown.
 * @param {string} code
 * @param {unknown} thrown
 * @param {string} [lead] what is said before it
 */
export function crash(code, thrown, lead = "") {
  halt(code, lead + describe(thrown), stackOf(thrown));
}

/** Each may take a rejection that nobody has handled, by returning true. @type {((reason: unknown, promise: Promise<unknown>) => boolean)[]} */
export const rejectionTakers = [];

process.on("uncaughtException", (thrown) => {
  if (process.listenerCount("uncaughtException") === 1) crash("exception", thrown);
});

process.on("unhandledRejection", (reason, promise) => {
  if (rejectionTakers.some((takes) => takes(reason, promise)) || process.listenerCount("unhandledRejection") > 1) return;
  if (process.listenerCount("uncaughtException") > 1) throw reason;
  crash("unhandled-rejection", reason, "unhandled rejection: ");
});

const { exit } = process;
process.exit = (...status) => {
  tell("exit", origin());
  return exit(...status);
};
