// Turns a database client's chain of calls into one call for the mocks, and its answer into what that client returns.
// Each style of packages.json has one reader here. The table says which methods read and which write.

import { begin, end, MockError } from "./calls.js";
import { chainOf, definedIn, isPlainObject, lastCall } from "./chain.js";
import { withFields } from "./memory.js";
import { mockID } from "./names.js";
import { readSQL } from "./sql.js";

/**
 * @typedef {import("./chain.js").Link} Link
 * @typedef {import("./memory.js").Condition} Condition
 * @typedef {Partial<import("./calls.js").Call> & { wrap?: (answer: any, count: number) => unknown }} Reading
 * @typedef {(chain: Link[], method: Required<Pick<Link, "name" | "args">>, tools: Tools) => Reading} Reader
 * @typedef {{ root: any, perform: (reading: Reading) => unknown }} Tools
 */

/** @type {Record<string, string>} */
const testNames = { equals: "eq", is: "eq", not: "ne", neq: "ne", nin: "notIn", inArray: "in", notInArray: "notIn" };

/** Reads a filter of Prisma or MongoDB. @type {(filter: any) => Condition[]} */
const conditions = (filter) =>
  Object.entries(definedIn(filter)).flatMap(([field, value]) => {
    if (/^\$?and$/i.test(field)) return [value].flat().flatMap(conditions);
    if (/^\$?or$/i.test(field)) return [{ any: [value].flat().map(conditions) }];
    if (!isPlainObject(value)) return [{ field, test: "eq", value }];
    if (field.includes("_") && Object.keys(value).join("_") === field) return conditions(value); // a compound key
    return Object.entries(value).map(([name, operand]) => {
      const test = name.replace("$", "");
      return test === "exists" ? { field, test: operand ? "ne" : "eq", value: null } : { field, test: testNames[test] ?? test, value: operand };
    });
  });

/** @type {(row: object, change: (value: any) => unknown) => import("./memory.js").Row} */
const mapped = (row, change) => Object.fromEntries(Object.entries(definedIn(row)).map(([name, value]) => [name, change(value)]));

/** An update that adds to a value is not safe to repeat. @type {(data: import("./memory.js").Row[]) => Reading} */
const changing = (data) => ({ data, ...(data.some((row) => Object.values(row).some((value) => value?.$add !== undefined)) && { kind: "write" }) });

/** @param {string} method */
const doesBy = (method) => /** @type {const} */ (["upsert", "update", "delete", "insert"])[[/upsert/i, /update|replace/i, /delete|remove/i, /create|insert|save/i].findIndex((verb) => verb.test(method))];

/** @type {Reader} */
function prisma(chain, method) {
  const [{ name, args }, model] = [method, chain[chain.indexOf(method) - 1]?.name];
  if (name.startsWith("$")) return { ...sql(chain, method), wrap: (rows, count) => (name.startsWith("$execute") ? count : rows) };
  const { where, data, create, update, skipDuplicates } = Object(args[0]);
  const change = (/** @type {any} */ value) => {
    if (!isPlainObject(value)) return value;
    return (value.increment ?? value.decrement) === undefined ? (value.set ?? value) : { $add: value.increment ?? -value.decrement };
  };
  const counts = /^(create|update|delete)Many$/.test(name);
  return {
    name: `${model}.${name}`,
    resource: model,
    where: conditions(where),
    does: doesBy(name),
    ...changing([data ?? { ...create, ...update }].flat().map((row) => mapped(row, change))),
    ...(skipDuplicates && { kind: "repeatable", skipsConflicts: true }),
    ...(name === "aggregate" && { resource: undefined }),
    returns: name === "count" ? "count" : /Many|groupBy/.test(name) ? "rows" : "row",
    wrap(answer, count) {
      if (answer === null && /OrThrow$|^(update|delete)$/.test(name)) throw Object.assign(new MockError(`No ${model} was found`), { code: "P2025" });
      return counts ? { count } : answer;
    },
  };
}

/** Returns a statement and its values, from a template, or from text and a list. @type {(args: any[]) => [string, unknown[]]} */
function statementIn([first, ...rest]) {
  const built = chainOf(first)?.at(-1)?.args;
  if (built) return statementIn(built);
  if (!Array.isArray(first)) return [String(first?.text ?? first?.sql ?? first), first?.values ?? first?.args ?? (Array.isArray(rest[0]) ? rest[0] : rest)];
  const part = (/** @type {unknown} */ value, /** @type {number} */ i) => (chainOf(value) ? (columnOf(value) ?? tableOf(value)?.name ?? "x") : `$${i + 1}`);
  return [first.reduce((text, next, i) => text + part(rest[i - 1], i - 1) + next), rest];
}

/** @type {(chain: Link[], method: Parameters<Reader>[1]) => Reading} */
function sql(_, { args }) {
  const { verb, ...read } = readSQL(...statementIn(args));
  if (/^(begin|start)$/.test(verb)) begin();
  if (/^(commit|end|rollback)$/.test(verb)) end(verb !== "rollback");
  /** Each client returns the rows, or an object that has them. This is both. @type {Reading["wrap"]} */
  const wrap = (rows, count) => {
    const fields = { rows: [...rows], rowCount: count, count, rowsAffected: count };
    return Object.defineProperties(rows, Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, { value }])));
  };
  return { ...read, name: `${verb} ${read.resource}`.trim(), sent: read.data?.[0], returns: "rows", wrap };
}

/** @type {(value: unknown) => { name: string, columns: any, extras: any } | undefined} */
function tableOf(value) {
  const [name, columns, extras] = chainOf(value)?.findLast(({ args }) => typeof args?.[0] === "string" && args[1])?.args ?? [];
  return name && { name, columns, extras };
}

/** @param {unknown} value */
const columnOf = (value) => (chainOf(value)?.at(-1)?.args ? undefined : chainOf(value)?.at(-1)?.name);

/** @type {(filter: unknown) => Condition[]} */
function drizzleConditions(filter) {
  const { name = "", args = [] } = chainOf(filter)?.at(-1) ?? {};
  if (name === "and") return args.flatMap(drizzleConditions);
  if (name === "or") return [{ any: args.map(drizzleConditions) }];
  const [field, test] = [columnOf(args[0]), { isNull: "eq", isNotNull: "ne" }[name] ?? testNames[name] ?? name];
  return field && !chainOf(args[1]) ? [{ field, test, value: args[1] ?? null }] : [];
}

/** @type {(table: ReturnType<typeof tableOf>, root: any) => string[][]} */
function drizzleKeys(table, root) {
  const isKey = (/** @type {unknown} */ value) => chainOf(value)?.some(({ name }) => /^(unique|uniqueIndex|primaryKey)$/.test(name));
  const columns = Object.entries(typeof table?.columns === "function" ? table.columns(root) : Object(table?.columns));
  const compound = Object.values(Object(table?.extras?.(root))).filter(isKey).map((key) => chainOf(key)?.at(-1)?.args ?? []);
  return [...columns.filter(([, column]) => isKey(column)).map(([name]) => [name]), ...compound.map((args) => (args[0]?.columns ?? args).map(columnOf))];
}

/** @type {Reader} */
function drizzle(chain, method, { root }) {
  if (method.name === "execute") return sql(chain, method);
  const isQuery = method.name.startsWith("find");
  const key = chain[chain.indexOf(method) - 1]?.name;
  const schema = chain.flatMap(({ args = [] }) => args).find((arg) => isPlainObject(arg) && arg.schema)?.schema;
  const verb = lastCall(chain, "insert update delete");
  const table = tableOf(isQuery ? schema?.[key] : (verb ?? lastCall(chain, "from"))?.args?.[0]);
  const filter = isQuery ? method.args[0]?.where : lastCall(chain, "where")?.args?.[0];
  const change = (/** @type {any} */ value) => (chainOf(value) ? readSQL(`update t set x = ${statementIn([value])[0]}`, statementIn([value])[1]).data?.[0].x : value);
  const name = verb?.name ?? (isQuery ? method.name : "select");
  const isOne = method.name === "findFirst" || lastCall(chain, "get");
  return {
    name: `${table?.name ?? key}.${name}`,
    resource: table?.name ?? key,
    where: drizzleConditions(typeof filter === "function" && !chainOf(filter) ? filter(root, root) : filter),
    does: lastCall(chain, "onConflictDoUpdate onDuplicateKeyUpdate") ? "upsert" : verb && doesBy(verb.name),
    ...changing([lastCall(chain, "values set")?.args?.[0] ?? {}].flat().map((row) => mapped(row, change))),
    skipsConflicts: Boolean(lastCall(chain, "onConflictDoNothing")),
    unique: verb?.name === "insert" ? drizzleKeys(table, root) : [],
    returns: method.name === "$count" ? "count" : isOne ? "row" : "rows",
    wrap: (answer, count) => (verb && !lastCall(chain, "returning") ? { rowCount: count, rowsAffected: count, count } : (answer ?? undefined)),
  };
}

/** Reads PostgREST's own notation, such as "a.eq.1,b.is.null". @param {string} text */
const alternativesIn = (text) =>
  text.split(",").map((part) => {
    const [, field = "", test = "", value] = /^(\w+)\.(\w+)\.(.*)$/.exec(part) ?? [];
    return [{ field, test: testNames[test] ?? test, value: /^(null|true|false)$/.test(value) ? JSON.parse(value) : value }];
  });

/** @type {Reader} */
function supabase(chain, { name, args }) {
  const names = chain.map((link) => link.name);
  const table = names.includes("storage") || names.includes("auth") ? undefined : lastCall(chain, "from")?.args?.[0];
  const isOne = lastCall(chain, "single maybeSingle");
  const where = chain.flatMap(({ name, args: [field, value, operand] = [] }) => {
    if (name === "match") return conditions(field);
    if (name === "or") return [{ any: alternativesIn(String(field)) }];
    if (name === "not") return ["is", "eq"].includes(value) ? [{ field, test: "ne", value: operand }] : [];
    return /^(eq|neq|is|in|[lg]te?)$/.test(name) ? [{ field, test: testNames[name] ?? name, value }] : [];
  });
  const hasRows = !table || name === "select" || lastCall(chain, "select");
  const ignores = name === "upsert" && args[1]?.ignoreDuplicates;
  return {
    name: name === "rpc" ? `rpc.${args[0]}` : `${table ?? (names.includes("auth") ? "auth" : "storage")}.${name}`,
    ...(name === "rpc" && /^(increment|decrement|add|deduct|insert|create)_/.test(args[0]) && { kind: "write" }),
    ...(table && { resource: table, where, does: ignores ? "insert" : doesBy(name), skipsConflicts: ignores, returns: isOne ? "row" : "rows" }),
    data: [name === "select" ? {} : (args[0] ?? {})].flat().map(definedIn),
    wrap(answer, count) {
      if (answer === null && isOne?.name === "single") throw Object.assign(new MockError("The result contains 0 rows"), { code: "PGRST116" });
      return { data: hasRows && !args[1]?.head ? answer : null, error: null, count, status: 200 };
    },
  };
}

/** @type {Reader} */
function mongo(chain, method, { perform }) {
  const { name, args } = method;
  const created = chain.findLast((link) => link.isNew && link !== chain[0]);
  // Mongoose names a model's collection in the plural, and keeps the model in `models`.
  const named = lastCall(chain, "collection model")?.args?.[0] ?? chain[chain.findIndex((link) => link.name === "models") + 1]?.name;
  const resource = String(named).toLowerCase().replace(/s$/, "");
  const does = args[2]?.upsert ? "upsert" : doesBy(name);
  const where = does === "insert" || name === "aggregate" ? [] : conditions(name.includes("ById") ? { _id: args[0] } : args[0]);
  const { $set, $inc, $push, $setOnInsert, ...plain } = Object(does === "insert" ? {} : args[1]);
  const update = { ...$setOnInsert, ...plain, ...$set, ...mapped($inc, ($add) => ({ $add })), ...mapped($push, () => ({ $add: 1 })) };
  const [schema] = chainOf(lastCall(chain, "model")?.args?.[1])?.at(-1)?.args ?? [];
  const isMany = /^(find|aggregate|distinct|insertMany)$/.test(name);
  /** A document of Mongoose can save itself. @param {any} row */
  const document = (row) => {
    if (!chain.some((link) => /^models?$/.test(link.name)) || Object(row) !== row) return row;
    const self = withFields(row, { _id: row._id ?? mockID });
    const save = async () => (perform({ name: `${resource}.save`, kind: "repeatable", resource, does: "update", data: [{ ...self }], returns: "row" }), self);
    return Object.defineProperties(self, { save: { value: save }, toObject: { value: () => self } });
  };
  return {
    name: `${resource}.${name}`,
    resource,
    where,
    does,
    ...changing(does === "insert" ? [name === "save" ? created?.args?.[0] : args[0]].flat().map(definedIn) : does ? [definedIn(update)] : [{}]),
    unique: Object.entries(Object(schema)).flatMap(([field, options]) => (options?.unique === true ? [[field]] : [])),
    returns: /^count/.test(name) ? "count" : isMany ? "rows" : "row",
    wrap(answer, count) {
      if (!/^(update|delete|replace|insertOne|bulk)/.test(name)) return Array.isArray(answer) ? answer.map(document) : document(answer);
      return { acknowledged: true, matchedCount: count, modifiedCount: count, deletedCount: count, insertedId: mockID };
    },
  };
}

/** @type {Reader} */
function redis(_, method) {
  const [name, [key, ...args]] = [method.name.toLowerCase(), method.args];
  const isNew = name.endsWith("nx") || (name === "set" && args.slice(1).some((arg) => /^nx$/i.test(arg) || arg?.nx || arg?.NX)) || name === "sadd";
  const adds = /^(incr|decr)/.exec(name) && Number(args[0] ?? 1) * (name.startsWith("incr") ? 1 : -1);
  const value = adds ? { $add: adds } : name === "setex" ? args[1] : args[0];
  const answerName = `${name} ${String(key).replace(/[\w-]*\d[\w-]*/g, "*")}`;
  if (!/^(get|exists|del|set|setex|setnx|sadd|sismember|(in|de)cr(by)?)$/.test(name)) return { name: `${name} ${key}`, answerName };
  return {
    name: `${name} ${key}`,
    answerName,
    resource: `key ${key} ${/^s(add|ismember)/.test(name) ? args[0] : ""}`,
    does: isNew ? "insert" : name === "del" ? "delete" : adds ? "update" : name.startsWith("set") ? "upsert" : undefined,
    skipsConflicts: isNew,
    data: [{ value }],
    returns: "row",
    wrap: (row, count) => (name === "get" || adds ? (row?.value ?? null) : /^set(ex)?$/.test(name) ? (count ? "OK" : null) : Math.min(count, 1)),
  };
}

/** @type {Record<string, Reader>} */
export const readers = { prisma, sql, drizzle, supabase, mongo, redis };
