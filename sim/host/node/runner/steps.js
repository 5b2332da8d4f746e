// The step API's arguments, results and globals, from the files that are shared with goja.

import { inspect } from "node:util";
import vm from "node:vm";
import { halt, isError } from "./endings.js";
import { effect } from "./outside.js";
import { job, onJob, origin, stackHere } from "./scope.js";

/**
 * The functions that those files add to the host object.
 * @typedef {object} StepAPI
 * @property {(given: unknown, fn: unknown) => { id: string, retries: number, backoff: number }} runOptions
 * @property {(run: Function, wait: Function, input: string) => object} newStepObject
 * @property {(result: unknown) => { json?: string, lost?: string, failure?: string }} encode
 * @property {(value: unknown) => string} lossOf
 * @property {(json: string) => unknown} decode
 * @property {(result: unknown) => string} preview
 * @property {(thrown: unknown) => string[]} classesOf
 * @property {(message: string) => Error} newCancelledError
 * @property {() => Error} newInterrupt
 * @property {(value: unknown, returned: (value: unknown) => void, threw: (thrown: unknown) => void) => void} whenSettled
 */

const host = {
  inspect,
  message: (/** @type {unknown} */ thrown) =>
    isError(thrown) ? String(thrown.message || thrown.name) : typeof thrown === "string" ? thrown : inspect(thrown),
  effect: (/** @type {string} */ text, /** @type {string} */ key) => effect(text, key, origin()),
  unsupported: (/** @type {string} */ text) => halt("unsupported", text, stackHere(8)),
  /** @type {(object: object, prefix: string, names: string) => void} */
  refuse(object, prefix, names) {
    for (const name of names.split(" ")) {
      Object.defineProperty(object, name, {
        value: () => host.unsupported(`${prefix}${name} is not supported outside an Inngest function`),
      });
    }
  },
};

export const steps = /** @type {typeof host & StepAPI} */ (host);

onJob(() => {
  if (job.stepAPI && !steps.encode) vm.compileFunction(`"use strict";${job.stepAPI}`, ["host"], { filename: "reentry:steps" })(host);
});
