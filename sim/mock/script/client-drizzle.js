// Drizzle ORM, whose tables, columns and filters are stand-ins too.

import { MockError } from "./calls.js";
import { chainOf, isPlainObject, lastCall } from "./chain.js";
import { readStatement, resultPair, resultRows, statementIn } from "./client-sql.js";
import { byKey, condition, conditions, doesBy, mapped, negated } from "./databases.js";
import { readFilter, valueIn } from "./sql.js";

/**
 * @typedef {import("./chain.js").Link} Link
 * @typedef {{ name: string, columns: Record<string, unknown>, extras: unknown[] }} Table
 */

/** @type {(chain: Link[] | undefined, root: unknown) => Table | undefined} */
function tableIn(chain, root) {
  const [name, columns, extras] = chain?.findLast(({ args }) => typeof args?.[0] === "string" && args[1])?.args ?? [];
  const built = (/** @type {any} */ part) => Object(typeof part === "function" ? part(root) : part);
  return name && { name, columns: built(columns), extras: Object.values(built(extras)) };
}

/** @param {unknown} value */
const columnOf = (value) => (chainOf(value)?.at(-1)?.args ? "" : (chainOf(value)?.at(-1)?.name ?? ""));

/** @type {(filter: unknown, root: unknown) => import("./memory.js").Condition[]} */
function readWhere(filter, root) {
  const read = (/** @type {unknown} */ part) => readWhere(part, root);
  if (!chainOf(filter)) return typeof filter === "function" ? read(filter(root, root)) : conditions(filter);
  const { name = "", args = [] } = chainOf(filter)?.at(-1) ?? {};
  if (name === "and") return args.flatMap(read);
  if (name === "or") return [{ any: args.map(read) }];
  if (name === "not") return negated(read(args[0]));
  if (name === "sql") return readFilter(...statementIn(args));
  if (name === "notExists") return [condition(tableIn(chainOf(lastCall(chainOf(args[0]) ?? [], "from")?.args?.[0]), root)?.name ?? "", "none", null)];
  if (name === "isNull" || name === "isNotNull") return [condition(columnOf(args[0]), name === "isNull" ? "eq" : "ne", null)];
  const value = chainOf(args[1]) ? valueIn(...statementIn([args[1]])) : args[1];
  return columnOf(args[0]) && !value?.$unknown ? [condition(columnOf(args[0]), name, value)] : [];
}

/** @type {(order: unknown, root: unknown) => string | undefined} */
function descendingColumn(order, root) {
  if (!chainOf(order) && typeof order === "function") return descendingColumn(order(root, root), root);
  const last = chainOf(Array.isArray(order) ? order[0] : order)?.at(-1);
  return last?.name === "desc" ? columnOf(last.args?.[0]) : undefined;
}

/** @param {Table} table */
function uniqueKeys({ columns, extras }) {
  const isKey = (/** @type {unknown} */ value) => chainOf(value)?.some(({ name }) => /^(unique|uniqueIndex|primaryKey)$/.test(name));
  const compound = extras.filter(isKey).map((key) => lastCall(chainOf(key) ?? [], "on primaryKey")?.args ?? []);
  return [
    ...Object.keys(columns).filter((name) => isKey(columns[name])).map((name) => [name]),
    ...compound.map((args) => (isPlainObject(args[0]) ? args[0].columns : args).map(columnOf)),
  ];
}

/** @param {unknown} given */
function rowOf(given) {
  const fields = Object.entries(mapped(given, (value) => value));
  return Object.fromEntries(fields.map(([name, value]) => [name, chainOf(value) ? valueIn(...statementIn([value]), name) : value]));
}

/** The name of a selection's only field, if that is a count of rows. @param {unknown} selection */
function tallyIn(selection) {
  const [[name, field] = [], ...others] = Object.entries(Object(selection));
  const counts = chainOf(field)?.some((link) => link.name === "count" || /^\s*(cast\()?count\(/i.test(link.args?.[0]?.raw?.[0] ?? ""));
  return counts && others.length === 0 ? name : undefined;
}

/** What a write with no `returning` gives, in the forms of all drivers. @param {number} count */
function writeResult(count) {
  const result = { rowCount: count, rowsAffected: count, changes: count, count };
  const pair = resultPair([], count, "update");
  return Object.defineProperties(result, { 0: { value: pair[0] }, [Symbol.iterator]: { value: () => pair.values() } });
}

/** @type {import("./databases.js").Style} */
export const drizzle = {
  read(chain, method, { root }) {
    if (/^(execute|run|all)$/.test(method.name)) return readStatement(method.args, resultRows);
    const argument = (/** @type {string} */ names) => lastCall(chain, names)?.args?.[0];
    const isRelational = method.name.startsWith("find");
    const key = chain[chain.indexOf(method) - 1]?.name;
    const schema = chain.flatMap(({ args = [] }) => args).find((arg) => isPlainObject(arg) && arg.schema)?.schema;
    const table = tableIn(chainOf(isRelational ? schema?.[key] : argument("insert update delete $count") ?? argument("from")), root);
    const resource = table?.name ?? key;
    const verb = lastCall(chain, "insert update delete")?.name;
    const upsert = argument("onConflictDoUpdate onDuplicateKeyUpdate");
    const data = [argument("values set") ?? {}].flat().map(rowOf);
    const filter = isRelational ? method.args[0]?.where : (argument("where") ?? lastCall(chain, "$count")?.args?.[1]);
    const tally = lastCall(chain, "groupBy") ? undefined : tallyIn(argument("select"));
    const isOne = method.name === "findFirst" || lastCall(chain, "get");
    const counts = tally || method.name === "$count";
    const name = `${resource}.${verb ?? (counts ? "count" : isRelational ? method.name : "select")}`;
    return {
      name,
      answerName: lastCall(chain, "get") ? `${name}.get` : name,
      resource,
      where: upsert ? byKey(data[0] ?? {}, [upsert.target].flat().map(columnOf)) : readWhere(filter, root),
      descending: descendingColumn(isRelational ? method.args[0]?.orderBy : argument("orderBy"), root),
      does: upsert ? "upsert" : doesBy(verb ?? ""),
      data,
      update: upsert && rowOf(upsert.set),
      skipsConflicts: Boolean(lastCall(chain, "onConflictDoNothing ignore")),
      unique: table && uniqueKeys(table),
      returns: counts ? "count" : isOne ? "row" : "rows",
      wrap(answer, count) {
        if (tally) return isOne ? { [tally]: answer } : [{ [tally]: answer }];
        return verb && !lastCall(chain, "returning $returningId") ? writeResult(count) : (answer ?? undefined);
      },
    };
  },

  property(chain, key, { root }) {
    if (key !== "enumValues") return undefined;
    const column = chain.at(-1)?.args ? chain : chainOf(tableIn(chain, root)?.columns[chain.at(-1)?.name ?? ""]);
    const given = column?.flatMap(({ args = [] }) => args).map((arg) => (isPlainObject(arg) ? arg.enum : arg));
    return given?.find(Array.isArray) ?? ["mock"];
  },

  call(chain, args) {
    const name = chain.at(-1)?.name ?? "";
    if (name === "rollback") throw new MockError("Rollback");
    return /^safeParse(Async)?$/.test(name) ? { success: true, data: args[0] } : undefined; // a schema of drizzle-zod
  },
};
