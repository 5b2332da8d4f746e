// Values as Node's util.inspect shows them.

const mostItems = 100;
const custom = Symbol.for("nodejs.util.inspect.custom");
const TypedArray = Object.getPrototypeOf(Int8Array);

const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const isIndex = (key) => typeof key === "string" && /^(0|[1-9]\d*)$/.test(key);
const isNumeric = (value) => typeof value === "number" || typeof value === "bigint";

function primitive(value, indent) {
  if (typeof value === "string") return host.quoteLines(value, indent);
  if (typeof value === "bigint") return `${value}n`;
  return Object.is(value, -0) ? "-0" : String(value);
}

// className returns null for an object with no prototype.
function className(object) {
  for (let link = object; link; link = Object.getPrototypeOf(link)) {
    const made = Object.getOwnPropertyDescriptor(link, "constructor")?.value;
    if (typeof made === "function" && made.name && made.prototype?.isPrototypeOf?.(object)) return made.name;
  }
  return Object.getPrototypeOf(object) ? "Object" : null;
}

function prefix(object, size = "") {
  const name = className(object);
  const tag = object[Symbol.toStringTag];
  const shown = name === null ? `[Object${size}: null prototype] ` : `${name}${size} `;
  return typeof tag === "string" && tag !== "" && tag !== name ? `${shown}[${tag}] ` : shown;
}

function functionBase(fn) {
  if (/^class\b/.test(Function.prototype.toString.call(fn))) {
    const parent = Object.getPrototypeOf(fn).name;
    return `[class ${fn.name || "(anonymous)"}${parent ? ` extends ${parent}` : ""}]`;
  }
  return `[${fn[Symbol.toStringTag] ?? "Function"}${fn.name ? `: ${fn.name}` : " (anonymous)"}]`;
}

function errorBase(error, indent) {
  const made = className(error) ?? "";
  let title = host.describe(error);
  if (made !== "" && made !== error.name && String(error.name).endsWith("Error")) {
    title = title.replace(error.name, made.includes(error.name) ? made : `${made} [${error.name}]`);
  }
  const stack = host.stackLines(error);
  const text = stack.length ? [title, ...stack].join("\n") : `[${title}]`;
  return text.replaceAll("\n", "\n" + " ".repeat(indent));
}

class Inspection {
  path = []; // the objects that are being shown, outermost first
  circular = new Map();
  indent = 0;
  latestDepth = 0;

  constructor(depth) {
    this.mostDepth = depth;
  }

  show(value) {
    if (Object(value) !== value) return primitive(value, this.indent);
    if (typeof value[custom] === "function") {
      const shown = value[custom](this.mostDepth - this.path.length, {}, host.inspect);
      if (shown !== value) return typeof shown === "string" ? shown : this.show(shown);
    }
    if (!this.path.includes(value)) return this.object(value);
    if (!this.circular.has(value)) this.circular.set(value, this.circular.size + 1);
    return `[Circular *${this.circular.get(value)}]`;
  }

  nested(value) {
    this.indent += 2;
    const shown = this.show(value);
    this.indent -= 2;
    return shown;
  }

  object(value) {
    const keys = Reflect.ownKeys(value).filter((key) => Object.prototype.propertyIsEnumerable.call(value, key));
    const shape = { base: "", open: "{", close: "}", keys, empty: true, items: () => [], ...this.shape(value, keys) };
    if (shape.empty && shape.keys.length === 0) return shape.base || shape.open + shape.close;
    const depth = this.path.length;
    if (depth > this.mostDepth) return className(value) === null ? prefix(value).trim() : `[${prefix(value).trim()}]`;

    this.path.push(value);
    this.latestDepth = depth;
    const items = shape.items().concat(shape.keys.map((key) => this.property(value, key)));
    this.path.pop();
    if (this.circular.has(value)) shape.base = `<ref *${this.circular.get(value)}> ${shape.base}`.trim();
    return host.layOut(items, { ...shape, indent: this.indent, shallow: this.latestDepth - depth < 3 });
  }

  // shape says how a kind of object differs from a plain one.
  shape(value, keys) {
    const holding = (items) => ({ open: prefix(value) + "{", empty: false, items });
    if (Array.isArray(value) || value instanceof TypedArray) return this.list(value, keys);
    if (value instanceof Map) return this.collection(value, ([k, v]) => `${this.nested(k)} => ${this.nested(v)}`);
    if (value instanceof Set) return this.collection(value, (member) => this.nested(member));
    if (typeof value === "function") return { base: functionBase(value) };
    if (value instanceof Error) return this.error(value, keys);
    if (value instanceof RegExp) return { base: String(value) };
    if (value instanceof Date) return { base: Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString() };
    if (value instanceof WeakMap || value instanceof WeakSet) return holding(() => ["<items unknown>"]);
    if (host.promiseState(value)) return holding(() => [this.promise(value)]);
    const box = [Number, String, Boolean, Symbol, BigInt].find((type) => value instanceof type);
    if (box) return { base: `[${box.name}: ${primitive(value.valueOf(), 0)}]`, keys: keys.filter((key) => !isIndex(key)) };
    return { open: prefix(value) === "Object " ? "{" : prefix(value) + "{" };
  }

  promise(value) {
    const [state, result] = host.promiseState(value);
    if (state === 0) return "<pending>";
    return (state === 2 ? "<rejected> " : "") + this.nested(result);
  }

  error(value, keys) {
    const base = errorBase(value, this.indent);
    const repeatsTitle = (key) => ["name", "message", "stack"].includes(key) && base.includes(value[key]);
    const hidden = ["cause", "errors"].filter((key) => Object.hasOwn(value, key) && !keys.includes(key));
    return { base, keys: keys.filter((key) => !repeatsTitle(key)).concat(hidden) };
  }

  collection(value, show) {
    const more = value.size > mostItems ? [`... ${plural(value.size - mostItems, "more item")}`] : [];
    const items = () => [...value].slice(0, mostItems).map(show).concat(more);
    return { open: prefix(value, `(${value.size})`) + "{", empty: value.size === 0, items };
  }

  list(value, keys) {
    const name = prefix(value) === "Array " ? "" : prefix(value, `(${value.length})`);
    let indexed = keys.length; // indices come first
    while (indexed > 0 && !isIndex(keys[indexed - 1])) indexed--;
    const named = keys.slice(indexed);
    const shown = Math.min(value.length, mostItems + 1) + named.length;
    return {
      open: name + "[",
      close: "]",
      keys: named,
      list: true,
      empty: value.length === 0,
      elided: value.length > mostItems,
      numeric: Array.from({ length: shown }, (_, i) => value[i]).every(isNumeric),
      items: () => this.elements(value, keys.slice(0, Math.min(indexed, mostItems)).map(Number)),
    };
  }

  elements(value, indices) {
    const items = [];
    let next = 0;
    for (const index of [...indices, value.length]) {
      if (index > next && items.length < mostItems) {
        items.push(`<${plural(index - next, "empty item")}>`);
        next = index;
      }
      if (index === value.length || items.length === mostItems) break;
      items.push(this.nested(value[next++]));
    }
    if (next < value.length) items.push(`... ${plural(value.length - next, "more item")}`);
    return items;
  }

  property(object, key) {
    const { value, get, set, enumerable } = Object.getOwnPropertyDescriptor(object, key);
    const accessor = [get && "Getter", set && "Setter"].filter(Boolean).join("/");
    const shown = accessor ? `[${accessor}]` : this.nested(value);
    if (typeof key === "symbol" || !enumerable) return `[${String(key)}]: ${shown}`;
    return `${/^[A-Za-z_]\w*$/.test(key) ? key : host.quote(key)}: ${shown}`;
  }
}

host.inspect = (value, { depth = 2 } = {}) => new Inspection(depth ?? Infinity).show(value);
