// The stand-ins for client packages. packages.json says what each of their methods does.

import { host, inTransaction, MockError, perform } from "./calls.js";
import { chainKey, chainOf, isPlainObject } from "./chain.js";
import { readers } from "./databases.js";
import { isProxy } from "./learn.js";
import table from "./packages.json" with { type: "json" };

/**
 * An Entry is one row of the table. Each list of methods is a pattern, for the end of a dotted name such as "emails.send".
 * @typedef {object} Entry
 * @property {string} name
 * @property {string[]} imports patterns
 * @property {string} [docs]
 * @property {boolean} [always] whether it is replaced without mocks too, since it works only inside its framework
 * @property {string} [style] one of the readers of databases.js; a service has none
 * @property {string} [read]
 * @property {string} [write] methods that do their work again when they are repeated
 * @property {string} [repeatable] methods that write, but are safe to repeat
 * @property {string} [model]
 * @property {string} [local] methods that return a value at once, with no request
 * @property {string} [handles] methods that return a client or a part of one
 * @property {string} [connects] methods that return a promise of one
 * @property {string} [transactions]
 * @property {string} [passes] functions that return their first argument
 * @property {string} [key] the option that holds an idempotency key
 * @property {string | number} [conflict] the code of the error for a unique key that is taken
 * @property {boolean} [returnsErrors] whether a call gives { data, error } and never throws
 */

/** @typedef {import("./chain.js").Link} Link */

const [usual, ...entries] = /** @type {Entry[]} */ (table);

/** @type {Map<string, RegExp>} */
const patterns = new Map();

/** @type {(pattern: string | undefined, name: string) => boolean} */
function matches(pattern, name) {
  if (pattern && !patterns.has(pattern)) patterns.set(pattern, RegExp(`(^|\\.)(${pattern})$`));
  return Boolean(pattern && patterns.get(pattern)?.test(name));
}

const kinds = /** @type {const} */ (["repeatable", "write", "model", "read"]);
const roles = /** @type {const} */ (["passes", "transactions", "connects", "handles", "local", ...kinds]);

/** What a method does: by its own package's row, or else by the first row, which has the usual verbs of services. @type {(entry: Entry, name: string) => (typeof roles)[number] | undefined} */
const roleOf = (entry, name) => roles.find((role) => matches(entry[role], name)) ?? (entry.style ? undefined : roles.find((role) => matches(usual[role], name)));

/** The dotted name of a service's method, without the calls that made the client. @param {Link[]} chain */
function serviceName(chain) {
  const command = chainOf(chain.at(-1)?.args?.[0])?.at(-1);
  if (command?.isNew && chain.at(-1)?.name === "send") return command.name.replace(/Command$/, ""); // as AWS does it
  const made = chain.findLastIndex((link, i) => link.args && i < chain.length - 1);
  return chain.slice(made + 1).flatMap(({ name }) => (name === "default" ? [] : name)).join(".");
}

/** @type {(value: any, name: string, depth?: number) => unknown} */
function optionIn(value, name, depth = 0) {
  const inner = chainOf(value)?.at(-1)?.args ?? (Array.isArray(value) || isPlainObject(value) ? value : undefined);
  if (!inner || depth > 3) return undefined;
  return Object.entries(inner).reduce((found, [key, field]) => found ?? (matches(name, key) ? field : optionIn(field, name, depth + 1)), /** @type {unknown} */ (undefined));
}

/**
 * Makes the call that a chain stands for, and returns what the package would.
 * @param {Entry} entry
 * @param {Link[]} chain
 * @param {Link} method the link that says what the call does
 * @param {import("./calls.js").Origin} from
 */
function call(entry, chain, method, from) {
  const role = roleOf(entry, entry.style ? method.name : serviceName(chain));
  /** @param {import("./databases.js").Reading} reading */
  const performed = ({ wrap, ...reading }) => {
    const fields = (reading.where ?? []).flatMap((condition) => ("field" in condition ? condition.field : []));
    const name = `${entry.name}.${reading.name}`;
    const { answer, count } = perform({
      kind: kinds.find((kind) => kind === role) ?? "read",
      from,
      key: entry.key && String(optionIn(method.args, entry.key) ?? ""),
      sent: reading.data && reading.does !== "delete" ? (reading.data.length === 1 ? reading.data[0] : reading.data) : (chainOf(method.args?.[0])?.at(-1)?.args ?? method.args)?.[0],
      ...reading,
      name,
      answerName: reading.answerName ? `${entry.name}.${reading.answerName}` : `${name}${reading.returns === "row" && entry.returnsErrors ? ".single" : ""}${fields.length > 0 ? ` where ${[...new Set(fields)].join(", ")}` : ""}`,
    });
    return wrap ? wrap(answer, count) : entry.returnsErrors ? { data: answer, error: null } : answer;
  };
  try {
    const tools = { root: standIn(entry, []), perform: performed };
    return performed(entry.style ? readers[entry.style](chain, /** @type {any} */ (method), tools) : { name: serviceName(chain) });
  } catch (error) {
    if (!(error instanceof MockError)) throw error;
    if (error.code === "conflict") Object.assign(error, { code: entry.conflict });
    if (!entry.returnsErrors || chain.some((link) => link.name === "throwOnError")) throw error;
    return { data: null, error: { name: "MockError", message: error.message, code: error.code }, count: null, status: 500 };
  }
}

/** The link that makes a chain a query, which is sent once it is awaited. @type {(entry: Entry, chain: Link[]) => Link | undefined} */
function queryIn(entry, chain) {
  const last = chain.at(-1);
  if (!last?.args || last.isNew) return undefined;
  if (!entry.style) return chain.length > 1 && !roleOf(entry, serviceName(chain)) ? last : undefined;
  if (entry.style === "sql" && Array.isArray(last.args[0]?.raw)) return last; // a tagged template
  const calls = chain.filter((link) => link.args && !link.isNew);
  return kinds.map((kind) => calls.find((link) => roleOf(entry, link.name) === kind)).find(Boolean);
}

/** @type {(entry: Entry, chain: Link[], args: any[], isNew: boolean, earlier?: import("./calls.js").Origin) => unknown} */
function called(entry, before, args, isNew, earlier) {
  const last = before.at(-1);
  const link = { name: last && !last.args ? last.name : "", args, isNew };
  const chain = [...(last?.args ? before : before.slice(0, -1)), link];
  const role = isNew ? undefined : roleOf(entry, entry.style ? link.name : serviceName(chain));
  // Reading the stack is slow, and a builder has many calls. Only the one that says what it does needs a place.
  const needsPlace = !entry.style || entry.style === "sql" || role !== undefined;
  const from = earlier && !needsPlace ? earlier : host.origin();
  if (role === "passes") return args[0];
  if (role === "connects") return Promise.resolve(standIn(entry, chain.slice(0, -1)));
  if (role === "local") return call(entry, chain, link, from);
  if (role === "transactions") {
    const work = args.find((arg) => typeof arg === "function" && !chainOf(arg));
    if (work) return inTransaction(() => work(standIn(entry, chain.slice(0, -1))));
    if (Array.isArray(args[0])) return inTransaction(() => args[0].reduce(async (/** @type {any} */ done, /** @type {unknown} */ query) => [...(await done), await query], []));
  }
  // A builder waits to be awaited. Any other call is sent at once, whether or not it is.
  const isEager = !entry.style || entry.style === "redis" || link.name === "query";
  if (!isEager || !kinds.some((kind) => kind === role)) return standIn(entry, chain, from);
  const result = new Promise((resolve) => resolve(call(entry, chain, link, from)));
  const callback = args.at(-1);
  if (typeof callback !== "function" || chainOf(callback) || isProxy(callback)) return result;
  result.then((value) => callback(null, value), callback);
}

/**
 * @param {Entry} entry
 * @param {Link[]} chain
 * @param {import("./calls.js").Origin} [from] of its last call
 * @returns {any}
 */
function standIn(entry, chain, from) {
  const method = queryIn(entry, chain);
  /** @type {Promise<any> | undefined} */
  let result;
  const sent = () => (result ??= new Promise((resolve) => resolve(method && call(entry, chain, method, from ?? host.origin()))));
  // It stands for its argument, as a Decimal or an ObjectId does.
  const primitive = () => chain.at(-1)?.args?.find((arg) => Object(arg) !== arg) ?? "mock";
  /** @type {Map<string | symbol, unknown>} */
  const properties = new Map();
  /** @param {string | symbol} key */
  function property(key) {
    if (key === chainKey) return chain;
    if (key === "then" || key === "catch" || key === "finally") return method && ((/** @type {any[]} */ ...handlers) => Reflect.apply(sent()[key], sent(), handlers));
    if (key === Symbol.asyncIterator) return method && async function* () { yield* await sent(); };
    if (key === Symbol.hasInstance) return (/** @type {any} */ value) => value instanceof MockError && /Known|Database|Postgres|Server/.test(String(chain.at(-1)?.name));
    if (key === Symbol.toPrimitive || key === "toJSON" || key === "valueOf" || key === "toNumber") return primitive;
    if (key === "toString") return () => String(primitive());
    if (typeof key === "symbol") return Reflect.get(Object.prototype, key);
    if (key === "call" || key === "apply" || key === "bind") return Function.prototype[key];
    if (key === "enumValues") return chain.at(-1)?.args?.[1];
    // An enum's values are its keys.
    const isEnum = entry.style === "prisma" && chain.every(({ name, args }) => !args && /^(\$Enums|[A-Z]\w*)$/.test(name)) && /^(?!Prisma(Client)?$|\$)./.test(chain.at(-1)?.name ?? "");
    if (isEnum || (chain.length > 0 && !entry.style && /^[A-Z][A-Z\d_]+$/.test(key))) return key;
    return key === "$$typeof" || key === "_def" ? undefined : standIn(entry, [...chain, { name: key }], from);
  }
  return new Proxy(function () {}.bind(null), {
    get(_, key) {
      if (!properties.has(key)) properties.set(key, property(key));
      return properties.get(key);
    },
    set: (_, key, value) => Boolean(properties.set(key, value)),
    apply: (_, _self, args) => called(entry, chain, args, false, from),
    construct: (_, args) => Object(called(entry, chain, args, true)),
  });
}

/**
 * Returns what a mocked import exports.
 * @param {string} specifier
 * @param {string} code of the program
 */
export function mockPackage(specifier, code) {
  const entry = /** @type {Entry} */ (entries.find(({ imports }) => RegExp(`^(${imports.join("|")})$`).test(specifier)));
  const root = standIn(entry, []);
  // esbuild copies a module's own names and keeps its prototype, which then has all names. Only `export *` needs them listed.
  const names = [...new Set(Array.from(code.matchAll(/_exports\d*\.([\w$]+)/g), (match) => match[1]))];
  return new Proxy(function () {}.bind(null), {
    get: (_, key) => (key === "__esModule" ? undefined : root[key]),
    getPrototypeOf: () => root,
    ownKeys: () => names,
    getOwnPropertyDescriptor: (_, key) => (names.includes(String(key)) ? { value: root[key], enumerable: true, configurable: true } : undefined),
    apply: (_, _self, args) => root.default(...args),
    construct: (_, args) => new root.default(...args),
  });
}
