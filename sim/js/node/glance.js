// Puts a value into short text, in the layout of util.inspect. Unlike that, it runs
// none of the program's code: no getter, proxy trap, toString or custom inspect.

// The program may replace these.
const { getOwnPropertyDescriptor, getPrototypeOf, hasOwn, keys: keysOf } = Object;
const { entries: entriesOfMap } = Map.prototype;
const { values: valuesOfSet } = Set.prototype;
const { getTime, toISOString } = Date.prototype;

const longest = 80;
const mostItems = 8;
const mostDepth = 3;

/**
 * @param {unknown} value
 * @returns {value is object}
 */
const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";

/** @param {object} object */
const isProxy = (object) => host.builtInClass(object) === "Proxy";

/**
 * @param {unknown} object
 * @param {PropertyKey} key
 * @returns {unknown} an own property's value, unless only running code could tell
 */
const own = (object, key) => (isObject(object) && !isProxy(object) ? getOwnPropertyDescriptor(object, key)?.value : undefined);

/**
 * @param {object | null} object
 * @param {(link: object) => unknown} read
 * @returns {string} the first text that read finds along the prototype chain
 */
function inherited(object, read) {
  for (let link = object; link && !isProxy(link); link = getPrototypeOf(link)) {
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
 * @param {object} promise
 * @param {(result: unknown) => string} showResult
 */
function insidePromise(promise, showResult) {
  const [state, result] = host.promiseState(promise);
  return state === 0 ? "<pending>" : (state === 2 ? "<rejected> " : "") + showResult(result);
}

/**
 * @param {object} object
 * @param {string} key
 * @param {number} depth
 */
function showProperty(object, key, depth) {
  const descriptor = getOwnPropertyDescriptor(object, key);
  if (!descriptor) return "<empty>";
  return hasOwn(descriptor, "value") ? show(descriptor.value, depth) : "[Getter]";
}

/**
 * @param {unknown} value
 * @param {number} depth how many levels of objects are left to open
 * @returns {string}
 */
function show(value, depth) {
  if (!isObject(value)) return host.inspect(typeof value === "string" ? value.slice(0, longest) : value);
  const base = host.builtInClass(value);
  if (base === "Proxy") return base;
  if (typeof value === "function") {
    const name = own(value, "name");
    return name && typeof name === "string" ? `[Function: ${name}]` : "[Function (anonymous)]";
  }
  const prototype = getPrototypeOf(value);
  const kind = inherited(prototype, (link) => own(own(link, "constructor"), "name")) || "Object";
  const builtIn = (/** @type {object} */ from, /** @type {PropertyKey} */ getter) => Reflect.get(from, getter, value);
  if (base === "Error") return `${inherited(value, (link) => link === value && own(link, "name")) || kind}: ${inherited(value, (link) => own(link, "message"))}`.replace(/: $/, "");
  if (base === "Date") return Number.isNaN(getTime.call(value)) ? "Invalid Date" : toISOString.call(value);
  if (base === "RegExp") return `/${builtIn(RegExp.prototype, "source")}/`;
  if (ArrayBuffer.isView(value) && builtIn(Uint8Array.prototype, Symbol.toStringTag)) return `${kind}(${builtIn(Uint8Array.prototype, "length")})`;
  if (base === "URL") return `URL { ${builtIn(URL.prototype, "href")} }`;
  if (depth-- === 0) return `[${kind}]`;
  if (base === "Promise") {
    const isPlain = prototype === Promise.prototype && !keysOf(value).length;
    return isPlain ? `Promise { ${(host.insidePromise ?? insidePromise)(value, (result) => show(result, depth))} }` : `[${kind}]`;
  }
  if (base === "Map") {
    const size = builtIn(Map.prototype, "size");
    const entries = entriesOfMap.call(value);
    return `${kind}(${size}) ${listed("{}", size, entries, ([key, item]) => `${show(key, depth)} => ${show(item, depth)}`)}`;
  }
  if (base === "Set") {
    const size = builtIn(Set.prototype, "size");
    return `${kind}(${size}) ${listed("{}", size, valuesOfSet.call(value), (item) => show(item, depth))}`;
  }
  if (Array.isArray(value)) return listed("[]", value.length, Array.prototype.keys.call(value), (i) => showProperty(value, `${i}`, depth));
  const keys = keysOf(value);
  const label = (/** @type {string} */ key) => (/^[a-z_]\w*$/i.test(key) ? key : host.inspect(key));
  const fields = listed("{}", keys.length, keys, (key) => `${label(key)}: ${showProperty(value, key, depth)}`);
  return kind === "Object" ? fields : `${kind} ${fields}`;
}

host.ownValue = own;

host.glance = (value) => {
  const shown = typeof value === "string" ? JSON.stringify(value.slice(0, longest)) : show(value, mostDepth).replace(/\s*\n\s*/g, " ");
  return shown.length > longest ? `${[...shown].slice(0, longest - 1).join("")}…` : shown;
};
