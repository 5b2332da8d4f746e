// Puts a value into short text, in the layout of util.inspect. Unlike that, it runs
// none of the program's code: no getter, proxy trap, toString or custom inspect.

import { inspect, types } from "node:util";

const longest = 80;
const mostItems = 8;
const mostDepth = 3;

/**
 * @param {unknown} value
 * @returns {value is object}
 */
const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";

/**
 * @param {unknown} object
 * @param {PropertyKey} key
 * @returns {unknown} an own property's value, unless only running code could tell
 */
export const own = (object, key) =>
  isObject(object) && !types.isProxy(object) ? Object.getOwnPropertyDescriptor(object, key)?.value : undefined;

/**
 * @param {object | null} object
 * @param {(link: object) => unknown} read
 * @returns {string} the first text that read finds along the prototype chain
 */
function inherited(object, read) {
  for (let link = object; link && !types.isProxy(link); link = Object.getPrototypeOf(link)) {
    const text = read(link);
    if (typeof text === "string" && text) return text;
  }
  return "";
}

/**
 * @template T
 * @param {string} brackets
 * @param {number} count
 * @param {Iterable<T>} items
 * @param {(item: T) => string} showItem
 */
function listed(brackets, count, items, showItem) {
  const shown = [];
  let length = 0;
  for (const item of items) {
    if (shown.length === mostItems || length > longest) break;
    length += shown[shown.push(showItem(item)) - 1].length;
  }
  if (shown.length < count) shown.push(`... ${count - shown.length} more`);
  return count ? `${brackets[0]} ${shown.join(", ")} ${brackets[1]}` : brackets;
}

/**
 * Only inspect can read a promise, and it would go on to run the getters of an object
 * in it. So this takes that object when inspect asks whether it has been seen, and says yes.
 * @param {object} promise
 * @param {number} depth
 */
function showPromise(promise, depth) {
  const { includes } = Array.prototype;
  /** @type {unknown[]} */
  const inside = [];
  Array.prototype.includes = function (/** @type {unknown} */ item) {
    return this[0] === promise ? inside.push(item) > 0 : includes.call(this, item);
  };
  let text;
  try {
    text = inspect(promise, { depth: 0, customInspect: false, breakLength: Infinity, maxStringLength: longest });
  } finally {
    Array.prototype.includes = includes;
  }
  const state = text.slice(text.indexOf("{") + 1).replace(/(,\s+\[?Symbol\(.*|\s+\}$)/s, "");
  return `Promise { ${state.trim().replace(/^(<rejected> )?\[Circular \*\d+\]$/, (_, rejected = "") => rejected + show(inside[0], depth))} }`;
}

/**
 * @param {object} object
 * @param {string} key
 * @param {number} depth
 */
function showProperty(object, key, depth) {
  const descriptor = Object.getOwnPropertyDescriptor(object, key);
  if (!descriptor) return "<empty>";
  return Object.hasOwn(descriptor, "value") ? show(descriptor.value, depth) : "[Getter]";
}

/**
 * @param {unknown} value
 * @param {number} depth how many levels of objects are left to open
 * @returns {string}
 */
function show(value, depth) {
  if (!isObject(value)) return inspect(typeof value === "string" ? value.slice(0, longest) : value, { breakLength: Infinity });
  if (types.isProxy(value)) return "Proxy";
  if (typeof value === "function") {
    const name = own(value, "name");
    return name && typeof name === "string" ? `[Function: ${name}]` : "[Function (anonymous)]";
  }
  const prototype = Object.getPrototypeOf(value);
  const kind = inherited(prototype, (link) => own(own(link, "constructor"), "name")) || "Object";
  const builtIn = (/** @type {object} */ from, /** @type {string} */ getter) => Reflect.get(from, getter, value);
  if (types.isNativeError(value)) return `${kind}: ${inherited(value, (link) => own(link, "message"))}`.replace(/: $/, "");
  if (types.isDate(value)) return inspect(new Date(Date.prototype.getTime.call(value)));
  if (types.isRegExp(value)) return `/${builtIn(RegExp.prototype, "source")}/`;
  if (types.isTypedArray(value)) return `${kind}(${builtIn(Uint8Array.prototype, "length")})`;
  if (prototype === URL.prototype) return `URL { ${builtIn(URL.prototype, "href")} }`;
  if (depth-- === 0) return `[${kind}]`;
  if (types.isPromise(value)) return prototype === Promise.prototype && !Object.keys(value).length ? showPromise(value, depth) : `[${kind}]`;
  if (types.isMap(value)) {
    const size = builtIn(Map.prototype, "size");
    const entries = Map.prototype.entries.call(value);
    return `${kind}(${size}) ${listed("{}", size, entries, ([key, item]) => `${show(key, depth)} => ${show(item, depth)}`)}`;
  }
  if (types.isSet(value)) {
    const size = builtIn(Set.prototype, "size");
    return `${kind}(${size}) ${listed("{}", size, Set.prototype.values.call(value), (item) => show(item, depth))}`;
  }
  if (Array.isArray(value)) return listed("[]", value.length, Array.prototype.keys.call(value), (i) => showProperty(value, `${i}`, depth));
  const keys = Object.keys(value);
  const label = (/** @type {string} */ key) => (/^[a-z_]\w*$/i.test(key) ? key : inspect(key));
  const fields = listed("{}", keys.length, keys, (key) => `${label(key)}: ${showProperty(value, key, depth)}`);
  return kind === "Object" ? fields : `${kind} ${fields}`;
}

/** @param {unknown} value */
export function glance(value) {
  const shown = typeof value === "string" ? JSON.stringify(value.slice(0, longest)) : show(value, mostDepth).replace(/\s*\n\s*/g, " ");
  return shown.length > longest ? `${[...shown].slice(0, longest - 1).join("")}…` : shown;
}
