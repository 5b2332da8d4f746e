// The clients that send SQL text, and the templates with which they, Prisma and Drizzle build it.

import { begin, end } from "./calls.js";
import { chainOf, definedIn } from "./chain.js";
import { readSQL } from "./sql.js";

/**
 * Returns the SQL for what a template has after some text, and adds its values to the list.
 * @type {(part: any, before: string, values: unknown[]) => string}
 */
function textOf(part, before, values) {
  const placeholder = (/** @type {unknown} */ value) => `$${values.push(value)}`;
  const link = chainOf(part)?.at(-1);
  if (!link) return placeholder(part);
  if (!link.args) return link.name === "empty" ? "" : link.name; // a column of Drizzle
  const [first, ...rest] = link.args;
  if (link.isNew || /^(json|array|typed)$/.test(link.name)) return placeholder(first);
  if (first?.raw) return filled(first, rest, values);
  if (typeof first === "string") return first; // a name, a table or raw text
  if (Array.isArray(first) && !/\binto \S+\s*$/i.test(before)) {
    const list = first.map((item) => textOf(item, "", values)).join(", ");
    return link.name === "join" ? list : `(${list})`;
  }
  // The postgres package takes a row, and perhaps the columns to use.
  const row = definedIn([first].flat()[0]);
  const columns = rest.length > 0 ? rest.flat() : Object.keys(row);
  if (/\bset\s*$/i.test(before)) return columns.map((name) => `${name} = ${placeholder(row[name])}`).join(", ");
  return `(${columns}) values (${columns.map((name) => placeholder(row[name]))})`;
}

/** @type {(texts: string[], parts: unknown[], values: unknown[]) => string} */
const filled = (texts, parts, values) => texts.reduce((text, next, i) => text + textOf(parts[i - 1], text, values) + next);

/** Returns a statement and its values, from a template, or from text and a list. @type {(args: any[]) => [string, unknown[]]} */
export function statementIn([first, ...rest]) {
  const built = chainOf(first)?.at(-1)?.args;
  if (built) return statementIn(built);
  /** @type {unknown[]} */
  const values = [];
  if (Array.isArray(first)) return [filled(first, rest, values), values];
  const given = first?.values ?? first?.args ?? (Array.isArray(rest[0]) ? rest[0] : rest);
  return [String(first?.text ?? first?.sql ?? first), given];
}

/**
 * @param {any[]} args of the call that sends a statement
 * @param {(rows: any[], count: number, verb: string) => unknown} form makes what the client returns
 * @returns {import("./databases.js").Reading}
 */
export function readStatement(args, form) {
  const { verb, tally, ...read } = readSQL(...statementIn(args));
  if (/^(begin|start)$/.test(verb)) begin();
  if (/^(commit|end|rollback)$/.test(verb) && !/\bto\b/i.test(statementIn(args)[0])) end(verb !== "rollback");
  const name = `${tally ? "count" : verb} ${read.resource}`.trim();
  if (!tally) return { ...read, name, returns: "rows", wrap: (rows, count) => form(rows, count, verb) };
  return { ...read, name, returns: "count", wrap: (count) => form([{ [tally.name]: tally.exists ? count > 0 : count }], 1, verb) };
}

/** @type {(rows: any[], count: number, verb: string) => object} */
export const resultObject = (rows, count, verb) => ({ command: verb.toUpperCase(), rows, rowCount: count, rowsAffected: count });

/** The rows, which also have the fields of a result. @type {typeof resultObject} */
export function resultRows(rows, count, verb) {
  const fields = Object.entries({ ...resultObject(rows, count, verb), count });
  return Object.defineProperties([...rows], Object.fromEntries(fields.map(([name, value]) => [name, { value }])));
}

/** @type {(rows: any[], count: number, verb: string) => unknown[]} */
export function resultPair(rows, count, verb) {
  const header = { affectedRows: count, changedRows: count, insertId: 1 };
  return [/^(insert|update|delete)$/.test(verb) ? header : rows, []];
}

/** @type {import("./databases.js").Style} */
export const sql = {
  read(chain, { args }, { result }) {
    if (result === "pair") return readStatement(args, resultPair);
    const hasPool = chain.some(({ name }) => name === "Pool" || name === "Client"); // Neon also has the classes of pg
    return readStatement(args, result === "rows" && !hasPool ? resultRows : resultObject);
  },
};
