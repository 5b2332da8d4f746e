// The stand-ins for client packages. packages.json says what each of their methods does.

import { PassThrough } from "node:stream";
import { begin, end, host, inTransaction, MockError, perform } from "./calls.js";
import { chainKey, chainOf, isPlainObject } from "./chain.js";
import { drizzle } from "./client-drizzle.js";
import { mongo } from "./client-mongo.js";
import { prisma } from "./client-prisma.js";
import { redis } from "./client-redis.js";
import { sql } from "./client-sql.js";
import { supabase } from "./client-supabase.js";
import { isProxy } from "./learn.js";
import table from "./packages.json" with { type: "json" };

/**
 * An Entry is one row of the table. Each list of methods is a pattern, for the end of a dotted name such as "emails.send".
 * @typedef {object} Entry
 * @property {string} name
 * @property {string[]} imports patterns
 * @property {string} [docs]
 * @property {boolean} [always] whether it is replaced without mocks too, since it works only inside its framework
 * @property {string} [style] which client-*.js reads its calls; a service has none
 * @property {string} [read]
 * @property {string} [write] methods that do their work again when they are repeated
 * @property {string} [repeatable] methods that write, but are safe to repeat
 * @property {string} [model]
 * @property {string} [claims] methods whose work the mocks cannot follow, and which may keep a step from doing the rest twice
 * @property {string} [local] methods that return a value at once, with no request
 * @property {string} [streams] methods that return a stream to write to, and call back once it has ended
 * @property {string} [handles] methods that return a client or a part of one
 * @property {string} [connects] methods that return a promise of one
 * @property {string} [transactions] methods that take a function or a list of queries
 * @property {string} [begins] methods that begin a transaction, which one of the next two ends
 * @property {string} [commits]
 * @property {string} [rollsBack]
 * @property {string} [wraps] functions that only call the function that they are given
 * @property {string} [ignores] functions that do nothing here
 * @property {string} [passes] functions that return their first argument
 * @property {string} [key] the option that holds an idempotency key
 * @property {string} [pages] the field of a list's answer that `for await` goes through
 * @property {string} [result] what an SQL client returns: "rows", a "pair" or, by default, an object
 * @property {{ code: string | number }} [conflict] the fields of the error for a unique key that is taken
 * @property {boolean} [returnsErrors] whether a call gives { data, error } and never throws
 */

/**
 * A Client is one import of a package.
 * @typedef {Entry & ClientState} Client
 * @typedef {object} ClientState
 * @property {string} specifier
 * @property {string} file the program's, whose project has the schema
 * @property {boolean} expectsConflicts
 * @property {any} root
 * @property {(chain: Link[]) => any} standIn
 * @property {(reading: Reading, from: Origin) => unknown} send
 * @property {Record<string, unknown>} models of Mongoose, by name
 * @property {Link[][]} declarations the calls that made indexes
 */

/**
 * @typedef {import("./chain.js").Link} Link
 * @typedef {import("./calls.js").Origin} Origin
 * @typedef {import("./databases.js").Reading} Reading
 */

/** @type {Record<string, import("./databases.js").Style | undefined>} */
const styles = { drizzle, mongo, prisma, redis, sql, supabase };

const [usual, ...entries] = /** @type {Entry[]} */ (table);

/** @type {Map<string, RegExp>} */
const patterns = new Map();

/** @type {(pattern: string | undefined, name: string) => boolean} */
function matches(pattern, name) {
  if (pattern && !patterns.has(pattern)) patterns.set(pattern, RegExp(`(^|\\.)(${pattern})$`));
  return Boolean(pattern && patterns.get(pattern)?.test(name));
}

const kinds = /** @type {const} */ (["repeatable", "write", "model", "read"]);
/** The calls that give a promise of the connection that they were made on. */
const connectionRoles = ["connects", "transactions", "begins", "commits", "rollsBack"];
const roles = /** @type {const} */ ([
  "ignores", "passes", "wraps", "transactions", "begins", "commits", "rollsBack", "connects", "handles", "local", "streams", ...kinds,
]);

/**
 * What a method does: by its own package's row, or else by the first row, which has the usual verbs of services.
 * @type {(entry: Entry, name: string) => (typeof roles)[number] | undefined}
 */
function roleOf(entry, name) {
  const roleIn = (/** @type {Entry} */ row) => roles.find((role) => matches(row[role], name));
  return roleIn(entry) ?? (entry.style ? undefined : roleIn(usual));
}

/** The dotted name of a service's method, without the calls that made the client. @param {Link[]} chain */
function serviceName(chain) {
  const command = chainOf(chain.at(-1)?.args?.[0])?.at(-1);
  if (command?.isNew && chain.at(-1)?.name === "send") return command.name.replace(/Command$/, ""); // as AWS does it
  const made = chain.findLastIndex((link, i) => link.args && i < chain.length - 1);
  return chain.slice(made + 1).flatMap(({ name }) => (name === "default" ? [] : name)).join(".");
}

/** The name by which the table knows a chain's last call. @type {(entry: Entry, chain: Link[]) => string} */
const methodName = (entry, chain) => (entry.style ? (chain.at(-1)?.name ?? "") : serviceName(chain));

/** @type {(value: any, name: string, depth?: number) => unknown} */
function optionIn(value, name, depth = 0) {
  const inner = chainOf(value)?.at(-1)?.args ?? (Array.isArray(value) || isPlainObject(value) ? value : undefined);
  if (!inner || depth > 3) return undefined;
  const found = Object.entries(inner).map(([key, field]) => (matches(name, key) ? field : optionIn(field, name, depth + 1)));
  return found.find((option) => option !== undefined);
}

/** A step that looks for a thing before it creates one probably creates it once. @type {(name: string) => Reading} */
function readService(name) {
  const [, things, verb = ""] = /^(.*?)\.?(\w*)$/.exec(name) ?? [];
  const subject = things ? `service ${things}` : undefined;
  if (/^(list|search|find|get\w*(List|ByEmail))/.test(verb)) return { name, covers: subject };
  return { name, subject: verb.startsWith("create") ? subject : undefined };
}

/** Makes a call, and returns what the package would. @type {(client: Client, reading: Reading, from: Origin) => unknown} */
function send(client, { wrap, name, answerName = name, kind = "read", ...reading }, from) {
  const fields = new Set((reading.where ?? []).flatMap((condition) => ("field" in condition ? condition.field : [])));
  const rows = reading.does === "delete" ? undefined : reading.data;
  try {
    const { answer, count, isNew } = perform({
      ...reading,
      kind,
      from,
      name: `${client.name}.${name}`,
      answerName: `${client.name}.${answerName}${fields.size > 0 ? ` where ${[...fields].join(", ")}` : ""}`,
      sent: rows?.length === 1 ? rows[0] : (rows ?? reading.sent),
      expectsConflicts: client.expectsConflicts,
    });
    if (wrap) return wrap(answer, count, Boolean(isNew));
    return client.returnsErrors ? { data: answer, error: null } : answer;
  } catch (error) {
    if (!(error instanceof MockError) || !error.takenKey) throw error;
    // Drizzle passes on the driver's error or, since 0.44, has it as the cause.
    const fields = { ...client.conflict, meta: { target: error.takenKey } };
    throw Object.assign(error, fields, { cause: Object.assign(new MockError(error.message), fields) });
  }
}

/**
 * Makes the call that a chain stands for.
 * @param {Client} client
 * @param {Link[]} chain
 * @param {Link} method the link that says what the call does
 * @param {Origin} from
 */
function call(client, chain, method, from) {
  const args = method.args ?? [];
  const name = client.style ? method.name : serviceName(chain);
  const role = roleOf(client, name);
  try {
    const reading = {
      kind: role === "streams" ? "repeatable" : kinds.find((kind) => kind === role),
      key: client.key && String(optionIn(args, client.key) ?? ""),
      sent: (chainOf(args[0])?.at(-1)?.args ?? args)[0],
      ...(client.style ? {} : readService(name)),
      ...(matches(client.claims, name) && { covers: "*" }),
      ...styles[client.style ?? ""]?.read(chain, /** @type {Link & { args: any[] }} */ (method), client),
    };
    return send(client, reading, from);
  } catch (error) {
    if (!(error instanceof MockError) || !client.returnsErrors || chain.some((link) => link.name === "throwOnError")) throw error;
    return { data: null, error: { name: "MockError", message: error.message, code: error.code }, count: null, status: 500 };
  }
}

/** The link that makes a chain a query, which is sent once it is awaited. @type {(entry: Entry, chain: Link[]) => Link | undefined} */
function queryIn(entry, chain) {
  const last = chain.at(-1);
  if (!last?.args || last.isNew) return undefined;
  if (!entry.style) return chain.length > 1 && last.name && !roleOf(entry, serviceName(chain)) ? last : undefined;
  const calls = chain.filter((link) => link.args && !link.isNew);
  const isStatement = (/** @type {any} */ text) => Array.isArray(text?.raw) || (typeof text === "string" && /^\s*[a-z]+\s/i.test(text));
  if (entry.style === "sql") return calls.findLast((link) => isStatement(link.args?.[0]));
  return kinds.map((kind) => calls.find((link) => roleOf(entry, link.name) === kind)).find(Boolean);
}

/** The user's own function among some arguments. @param {any[]} args */
const functionIn = (args) => args.findLast((arg) => typeof arg === "function" && !chainOf(arg) && !isProxy(arg));

/** Awaits queries in turn, as the list form of a transaction does. @type {(queries: any[], connection: any) => Promise<unknown[]>} */
async function inOrder(queries, connection) {
  const results = [];
  for (const query of queries) results.push(await (typeof query === "string" || isPlainObject(query) ? connection.execute(query) : query));
  return results;
}

/** Returns a call's promise, or gives its result to a callback. @type {(client: Client, result: Promise<any>, args: any[]) => unknown} */
function delivered({ pages, result: form }, result, args) {
  const callback = functionIn(args);
  if (callback) return void result.then((value) => callback(null, ...(form === "pair" && Array.isArray(value) ? value : [value])), callback);
  const items = async () => (pages ? (await result)[pages] : result);
  return Object.assign(result, {
    autoPagingToArray: items,
    async *[Symbol.asyncIterator]() {
      yield* await items();
    },
  });
}

/** @type {(client: Client, before: Link[], args: any[], isNew: boolean, earlier?: Origin) => unknown} */
function called(client, before, args, isNew, earlier) {
  const last = before.at(-1);
  const link = { name: last && !last.args ? last.name : "", args, isNew };
  const chain = [...(last?.args ? before : before.slice(0, -1)), link];
  const special = styles[client.style ?? ""]?.call?.(chain, args, client);
  if (special !== undefined) return special;
  const role = isNew ? undefined : roleOf(client, methodName(client, chain));
  // Reading the stack is slow, and a builder has many calls. Only the one that says what it does needs a place.
  const needsPlace = !client.style || client.style === "sql" || role !== undefined;
  const from = earlier && !needsPlace ? earlier : host.origin();
  const [connection, work] = [standIn(client, chain.slice(0, -1)), functionIn(args)];
  if (role === "ignores") return undefined;
  if (role === "passes") return args[0];
  if (role === "wraps") return work?.(connection);
  if (role === "local") return call(client, chain, link, from);
  const sent = () => delivered(client, new Promise((resolve) => resolve(call(client, chain, link, from))), args);
  if (role === "streams") return new PassThrough().resume().on("finish", sent);
  if (role === "transactions" && (work || Array.isArray(args[0]))) {
    return inTransaction(async () => {
      const made = work ? work(connection) : args[0];
      return Array.isArray(made) ? inOrder(made, connection) : made;
    });
  }
  if (role === "transactions" || role === "begins") begin();
  if (role === "commits" || role === "rollsBack") end(role === "commits");
  if (connectionRoles.includes(role ?? "")) return delivered(client, Promise.resolve(connection), args);
  // A builder waits to be awaited. Any other call is sent at once, whether or not it is.
  const isEager = !client.style || client.style === "redis" || (client.style === "sql" && link.name !== "unsafe" && args.length > 0);
  return isEager && kinds.some((kind) => kind === role) ? sent() : standIn(client, chain, from);
}

/**
 * The value of a property that the language or a library gives a meaning to, or else the next stand-in.
 * @type {(client: Client, chain: Link[], key: string | symbol, from?: Origin) => unknown}
 */
function property(client, chain, key, from) {
  const last = chain.at(-1);
  // It stands for its argument, as a Decimal or an ObjectId does.
  const primitive = () => last?.args?.find((arg) => Object(arg) !== arg || isProxy(arg))?.toString() ?? "mock";
  const number = () => (typeof last?.args?.[0] === "number" ? last.args[0] : primitive());
  if (key === chainKey) return chain;
  if (key === Symbol.hasInstance) {
    return (/** @type {unknown} */ value) => value instanceof MockError && /Known|Database|Postgres|Server|Db|Query/.test(String(last?.name));
  }
  if (key === Symbol.toPrimitive || key === "toJSON" || key === "valueOf") return number;
  if (key === "toString" || key === "toHexString") return primitive;
  if (key === "toNumber") return () => Number(primitive());
  if (typeof key === "symbol") return Reflect.get(Object.prototype, key); // the search's probes call methods by symbol
  if (key === "call" || key === "apply" || key === "bind") return Function.prototype[key];
  if (key === "$$typeof" || key === "_def" || key === "__esModule") return undefined;
  if (last && !client.style && /^[A-Z][A-Z\d_]+$/.test(key) && !/^[A-Z]+\d$/.test(key)) return key; // a value of an enum
  return styles[client.style ?? ""]?.property?.(chain, key, client) ?? standIn(client, [...chain, { name: key }], from);
}

/** @type {(client: Client, chain: Link[], from?: Origin) => any} from is the origin of its last call */
function standIn(client, chain, from) {
  /** @type {Promise<any> | undefined} */
  let result;
  /** @param {string | symbol} key */
  function promised(key) {
    const method = queryIn(client, chain);
    if (!method) return undefined;
    const sent = () => (result ??= new Promise((resolve) => resolve(call(client, chain, method, from ?? host.origin()))));
    return (/** @type {unknown[]} */ ...handlers) => Object(delivered(client, sent(), []))[key](...handlers);
  }
  /** @type {Map<string | symbol, unknown>} */
  const properties = new Map();
  /** @type {any} */
  const self = new Proxy(function () {}.bind(null), {
    get(_, key) {
      if (key === "then" || key === "catch" || key === "finally" || key === Symbol.asyncIterator) return promised(key);
      if (!properties.has(key)) properties.set(key, property(client, chain, key, from));
      return properties.get(key);
    },
    set(_, key, value, receiver) {
      if (receiver === self) return Boolean(properties.set(key, value));
      return Reflect.defineProperty(receiver, key, { value, enumerable: true, writable: true, configurable: true });
    },
    apply: (_, _self, args) => called(client, chain, args, false, from),
    // An instance of a subclass has its own methods, and inherits the rest from the stand-in that is this one's prototype.
    construct: (_, args, subclass) => (subclass === self ? Object(called(client, chain, args, true)) : Object.create(subclass.prototype)),
  });
  return self;
}

/**
 * Returns what a mocked import exports.
 * @param {string} specifier
 * @param {{ code: string, entry: string }} program
 */
export function mockPackage(specifier, { code, entry: file }) {
  const entry = /** @type {Entry} */ (entries.find(({ imports }) => RegExp(`^(${imports.join("|")})$`).test(specifier)));
  /** @type {Client} */
  const client = {
    ...entry,
    specifier,
    file,
    expectsConflicts: Boolean(entry.conflict) && RegExp(`${entry.conflict?.code}|11e3|duplicate key`).test(code),
    root: undefined,
    standIn: (chain) => standIn(client, chain),
    send: (reading, from) => send(client, reading, from),
    models: {},
    declarations: [],
  };
  const root = (client.root = standIn(client, []));
  // esbuild copies a module's own names and keeps its prototype, which then has all names. Only `export *` needs them listed.
  const names = [...new Set(Array.from(code.matchAll(/_exports\d*\.([\w$]+)/g), (match) => match[1]))];
  /** @type {any} */
  const exports = new Proxy(function () {}.bind(null), {
    get: (_, key) => root[key],
    getPrototypeOf: () => root,
    ownKeys: () => names,
    getOwnPropertyDescriptor: (_, key) => (names.includes(String(key)) ? { value: root[key], enumerable: true, configurable: true } : undefined),
    apply: (_, _self, args) => root.default(...args),
    construct: (_, args, subclass) => Reflect.construct(root.default, args, subclass === exports ? root.default : subclass),
  });
  return exports;
}
