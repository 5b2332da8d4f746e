// structuredClone.

const errorTypes = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/** @param {unknown} value */
function cannotClone(value) {
  const shown = typeof value === "object" ? `#<${Object(value).constructor.name}>` : String(value);
  return new DOMException(`${shown} could not be cloned.`, "DataCloneError");
}

/**
 * @param {object} value
 * @param {(inner: unknown) => unknown} clone
 * @returns {object | undefined} a copy, if value is of a kind that cannot lead back to itself
 */
function copyLeaf(value, clone) {
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof RegExp) return new RegExp(value.source, value.flags);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (ArrayBuffer.isView(value)) {
    const length = "length" in value ? value.length : value.byteLength;
    return Reflect.construct(Reflect.get(globalThis, Reflect.get(value, Symbol.toStringTag)), [clone(value.buffer), value.byteOffset, length]);
  }
  return [Number, String, Boolean, BigInt].some((type) => value instanceof type) ? Object(value.valueOf()) : undefined;
}

/**
 * @param {unknown} value
 * @param {Map<unknown, unknown>} copies by their originals
 * @returns {unknown}
 */
function copyOf(value, copies) {
  if (typeof value === "function" || typeof value === "symbol") throw cannotClone(value);
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  if ([Promise, WeakMap, WeakSet, WeakRef, FinalizationRegistry].some((type) => value instanceof type)) throw cannotClone(value);

  /** @param {unknown} inner */
  const clone = (inner) => copyOf(inner, copies);
  /** @type {<T>(copy: T) => T} */
  const remember = (copy) => (copies.set(value, copy), copy);
  /** @type {(copy: object, key: string, enumerable: boolean) => object} */
  const carry = (copy, key, enumerable) =>
    Object.defineProperty(copy, key, { value: clone(Reflect.get(value, key)), enumerable, writable: true, configurable: true });

  const leaf = copyLeaf(value, clone);
  if (leaf) return remember(leaf);
  if (value instanceof Map) {
    const copy = remember(new Map());
    for (const [key, member] of value) copy.set(clone(key), clone(member));
    return copy;
  }
  if (value instanceof Set) {
    const copy = remember(new Set());
    for (const member of value) copy.add(clone(member));
    return copy;
  }
  if (value instanceof Error) {
    const copy = remember(new (errorTypes.find(({ name }) => name === value.name) ?? Error)());
    for (const key of ["message", "stack", "cause"]) if (Object.hasOwn(value, key)) carry(copy, key, false);
    return copy;
  }
  const copy = remember(Array.isArray(value) ? new Array(value.length) : {});
  for (const key of Object.keys(value)) carry(copy, key, true);
  return copy;
}

/**
 * @param {unknown} value
 * @param {{ transfer?: unknown[] }} [options]
 */
function structuredClone(value, options) {
  if (arguments.length === 0) throw new TypeError('The "value" argument must be specified');
  if (options?.transfer?.length) host.needsNode("the transfer of structuredClone");
  return copyOf(value, new Map());
}

Object.assign(host.provided, { structuredClone });
