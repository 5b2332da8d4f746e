// What the library's glance.js needs from Node to put a value into short text.

import { inspect, types } from "node:util";
import vm from "node:vm";

/**
 * Only inspect can read a promise, and it would go on to run the getters of an object
 * in it. So this takes that object when inspect asks whether it has been seen, and says yes.
 * @param {object} promise
 * @param {(result: unknown) => string} showResult
 */
function insidePromise(promise, showResult) {
  const { includes } = Array.prototype;
  /** @type {unknown[]} */
  const inside = [];
  Array.prototype.includes = function (/** @type {unknown} */ item) {
    return this[0] === promise ? inside.push(item) > 0 : includes.call(this, item);
  };
  let text;
  try {
    text = inspect(promise, { depth: 0, customInspect: false, breakLength: Infinity, maxStringLength: 80 });
  } finally {
    Array.prototype.includes = includes;
  }
  const state = text.slice(text.indexOf("{") + 1).replace(/(,\s+\[?Symbol\(.*|\s+\}$)/s, "");
  return state.trim().replace(/^(<rejected> )?\[Circular \*\d+\]$/, (_, rejected = "") => rejected + showResult(inside[0]));
}

/** @type {[name: string, is: (object: object) => boolean][]} */
const builtInClasses = [
  ["Proxy", types.isProxy],
  ["Error", types.isNativeError],
  ["Date", types.isDate],
  ["RegExp", types.isRegExp],
  ["Promise", types.isPromise],
  ["Map", types.isMap],
  ["Set", types.isSet],
  ["URL", (object) => Object.getPrototypeOf(object) === URL.prototype],
];

/**
 * @param {string} source of the library's file
 * @returns {Pick<typeof host, "glance" | "ownValue">}
 */
export function loadGlance(source) {
  const shared = {
    insidePromise,
    inspect: (/** @type {unknown} */ value) => inspect(value, { breakLength: Infinity }),
    builtInClass: (/** @type {object} */ object) => builtInClasses.find(([, is]) => is(object))?.[0] ?? "",
  };
  return vm.compileFunction(`"use strict";${source};return host`, ["host"], { filename: "reentry:glance" })(shared);
}
