// The values of a search. One whose kind is unknown is a proxy, which learns it from how the code uses the value.

import { isList, isTime } from "./names.js";
import { shapes } from "./shape.js";

/** @typedef {import("./shape.js").Shape} Shape */

/** The run in progress. */
export const run = {
  /** @type {import("./shape.js").Choices} */
  choices: new Map(),
  /** Whether a value of unknown kind is a proxy. */
  learns: true,
  /** The shapes that it read, the latest last. @type {Set<Shape>} */
  touched: new Set(),
  /** @type {Map<Shape, unknown>} */
  values: new Map(),
  /** The shape that each string or array was last made for. @type {Map<unknown, Shape>} */
  sources: new Map(),
  /** The names that the program calls as methods. @type {Set<string>} */
  methods: new Set(),
};

/** @param {typeof run.choices} choices */
export function beginRun(choices, learns = true) {
  Object.assign(run, { choices, learns, touched: new Set(), values: new Map(), sources: new Map() });
}

const shapeKey = Symbol("shape");

/** @type {(value: any) => Shape | undefined} */
export const shapeOf = (value) => (Object(value) === value && value[shapeKey]) || run.sources.get(value);

/** @param {any} value */
export const isProxy = (value) => Object(value) === value && value[shapeKey] !== undefined;

/** Text that JSON.parse turns back into the mock value. @param {Shape} shape */
const tokenFor = (shape) => ({ $mock: shape.number });

/** @type {(key: string, value: any) => unknown} */
export const revive = (_, value) => (typeof value?.$mock === "number" ? valueOf(shapes[value.$mock]) : value);

/** @param {Shape} shape */
export function valueOf(shape) {
  run.touched.delete(shape);
  run.touched.add(shape);
  if (!run.values.has(shape)) {
    let option = shape.optionIn(run.choices);
    if ("kind" in option && !option.kind) {
      option = shape.literals.length > 0 ? { value: shape.literals[0] } : { kind: run.learns ? shape.kind : shape.likelyKind };
    }
    run.values.set(shape, "value" in option ? fixed(shape, option.value) : make(shape, option.kind, option.count));
  }
  const value = run.values.get(shape);
  if (typeof value === "string" || Array.isArray(value)) run.sources.set(value, shape);
  return value;
}

/** @type {(shape: Shape, value: unknown) => unknown} */
const fixed = (shape, value) => (shape.kind === "date" && typeof value === "string" ? new Date(value) : structuredClone(value));

/** @type {(shape: Shape, kind: import("./shape.js").Kind | undefined, count?: number) => any} */
function make(shape, kind, count) {
  switch (kind) {
    case undefined:
    case "object":
    case "function":
      return proxyFor(shape);
    case "array":
      return Array(count ?? 1).fill(valueOf(shape.inner));
    case "json":
      return JSON.stringify(count ? [tokenFor(shape.inner)] : tokenFor(shape.inner));
    case "date":
      return new Date(String(shape.primitive(kind)));
  }
  return shape.primitive(kind);
}

/** What a proxy will be once it is frozen, if that is a primitive. @param {unknown} value */
export function primitiveOf(value) {
  const shape = isProxy(value) ? shapeOf(value) : undefined;
  return !shape || ["object", "array", "function"].includes(shape.likelyKind) ? value : (shape.literals[0] ?? shape.primitive(shape.likelyKind));
}

/** What both strings and arrays have. */
const sequenceKeys = ["length", "slice", "includes", "indexOf", "lastIndexOf", "concat", "at"];
/** Names of built-in methods that are common as fields. */
const fieldNames = ["link", "search", "sub", "small", "big", "bold", "anchor", "fixed", "values", "keys", "entries", "repeat"];
/** What libraries look for in any value. */
const probedKeys = /^(then|catch|finally|nodeType|inspect|prototype|\$.*|_[a-z_]\w*[A-Z]\w*|@@.*)$/;

/** The kind that a property gives away. @param {string | symbol} key */
function kindWith(key) {
  if (key === Symbol.iterator || (typeof key === "string" && /^\d+$/.test(key))) return "array";
  if (typeof key === "symbol" || fieldNames.includes(key) || key in Object.prototype || !run.methods.has(key)) return undefined;
  if (key in Array.prototype) return "array";
  if (key in String.prototype) return "string";
  if (key in Date.prototype) return "date";
  return key in Number.prototype ? "number" : undefined;
}

const isAskedByPackage = () => /node_modules|reentry:program/.exec(String(new Error().stack))?.[0] === "node_modules";

/** Returns a proxy's property, and learns from it. @type {(shape: Shape, key: string | symbol) => unknown} */
function read(shape, key) {
  const forward = (/** @type {any} */ value) => (typeof value[key] === "function" ? value[key].bind(value) : value[key]);
  const mayBePrimitiveOrArray = !["object", "function"].includes(String(shape.kind));
  if (key === "toJSON") return () => tokenFor(shape);
  if (key === Symbol.toPrimitive) return (/** @type {string} */ hint) => converted(shape, hint);
  if (key === "toString" || key === "toLocaleString") return () => String(converted(shape, "string"));
  if (mayBePrimitiveOrArray && typeof key === "string" && sequenceKeys.includes(key)) {
    shape.hasLength = true;
    return forward(make(shape, shape.likelyKind === "array" ? "array" : "string"));
  }
  if (key === Symbol.iterator && !shape.kind && !isList(shape.name) && isAskedByPackage()) return undefined; // as React asks any child
  const kind = mayBePrimitiveOrArray ? kindWith(key) : undefined;
  if (kind) {
    shape.learn(kind);
    return forward(make(shape, kind));
  }
  if (typeof key === "symbol" || key in Object.prototype) return Reflect.get(Object.prototype, key);
  if (probedKeys.test(key)) return undefined;
  shape.learn("object");
  return valueOf(shape.field(key));
}

/** @type {(shape: Shape, hint: string) => unknown} */
function converted(shape, hint) {
  if (hint === "number") shape.learn(isTime(shape.name) ? "date" : "number");
  if (shape.likelyKind === "object") shape.learn("string");
  const kind = shape.likelyKind;
  if (kind === "object" || kind === "function") return "[object Object]";
  const value = shape.literals[0] ?? make(shape, kind === "array" ? "string" : kind);
  if (typeof value === "string") run.sources.set(value, shape);
  return value instanceof Date ? value[Symbol.toPrimitive](hint) : value;
}

/** @param {Shape} shape */
function proxyFor(shape) {
  const isCallable = shape.kind === "function" || (!shape.kind && run.methods.has(shape.name));
  /** @type {Record<string | symbol, unknown>} */
  const assigned = Object.create(null);
  /** @type {(key: string | symbol) => boolean} */
  const has = (key) => typeof key === "string" && (key in assigned || (!probedKeys.test(key) && read(shape, key) !== undefined));
  return new Proxy(isCallable ? () => {} : {}, {
    get: (_, key) => (key === shapeKey ? shape : key in assigned ? assigned[key] : read(shape, key)),
    set: (_, key, value) => Reflect.set(assigned, key, value),
    has: (_, key) => has(key),
    ownKeys: () => [...new Set([...shape.fields.keys(), ...Object.keys(assigned)])],
    getOwnPropertyDescriptor: (_, key) =>
      has(key) ? { enumerable: true, configurable: true, writable: true, value: assigned[key] ?? read(shape, key) } : undefined,
    apply() {
      shape.learn("function");
      return valueOf(shape.inner);
    },
  });
}

/**
 * Lets a copy of a mock object learn its fields, as the object would.
 * @template {object} T
 * @param {T} copy
 * @param {any} original
 */
export function inherit(copy, original) {
  if (!isProxy(original)) return copy;
  shapeOf(original)?.learn("object");
  const fallback = new Proxy({}, { get: (_, key) => (key === "toJSON" ? undefined : original[key]), has: (_, key) => key in original });
  return Object.setPrototypeOf(copy, fallback);
}
