// Reads as much of an SQL statement as the mocks need: what it does, to which table, and with which values.

import { byKey, condition, mapped, negated } from "./databases.js";

/**
 * @typedef {import("./memory.js").Condition} Condition
 * @typedef {import("./databases.js").Reading & { verb: string, tally?: { name: string, exists: boolean } }} Statement
 */

/**
 * Splits at a separator that is outside parentheses and quotes. It stops at a parenthesis that closes what came before the text.
 * @type {(text: string, separator: RegExp) => string[]}
 */
function split(text, separator) {
  const parts = [""];
  let depth = 0;
  for (const token of text.match(/'[^']*'|"[^"]*"|\w+|[^]/g) ?? []) {
    depth += Number(token === "(") - Number(token === ")");
    if (depth < 0) break;
    if (depth === 0 && separator.test(token)) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim());
}

/** @param {string} text */
const listIn = (text) => split(text, /^,$/).filter(Boolean);

/** The text from a keyword up to the next clause. @type {(sql: string, keyword: string) => string} */
function clause(sql, keyword) {
  const rest = split(sql, RegExp(`^${keyword}$`, "i"))[1] ?? "";
  return split(rest, /^(from|where|order|group|limit|returning|for)$/i)[0];
}

/** @param {string} name perhaps quoted, or with a prefix */
export const bare = (name) => name.trim().replace(/^.*\./, "").replace(/["`]/g, "");

const unknown = { $unknown: true };

/** @type {Record<string, number>} */
const secondsIn = { sec: 1, min: 60, hou: 3600, day: 86_400, wee: 604_800, mon: 2_592_000, yea: 31_536_000 };

/** Returns an expression's value, or what it does to the old value of a column. @type {(text: string, values: any[], column?: string) => any} */
export function valueIn(text, values, column) {
  const plain = text.trim().replace(/::[\w[\]]+$/, "");
  const [, operand, sign, amount] = /^(?:coalesce\()?([\w."`]+)(?:, *0\))? *([+-]) *(\$\d+|\d+|excluded\.\S+)$/i.exec(plain) ?? [];
  if (operand && bare(operand) === column) return { $add: (Number(valueIn(amount, values)) || 1) * Number(`${sign}1`) };
  if (/^\$\d+$/.test(plain)) return values[Number(plain.slice(1)) - 1];
  if (/^'[^']*'$/.test(plain)) return plain.slice(1, -1);
  const time = /^(?:now\(\)|current_timestamp)(?: *([+-]) *interval '?(\d+) *(\w{3})\w*'?)?$/i.exec(plain);
  if (time) return new Date(Date.now() + 1000 * (Number(time[1] + time[2]) * secondsIn[time[3]?.toLowerCase()] || 0));
  return /^(true|false|null|-?\d+(\.\d+)?)$/i.test(plain) ? JSON.parse(plain.toLowerCase().replace(/^0+\B/, "")) : unknown;
}

/** @type {Record<string, string>} */
const tests = {
  "=": "eq", "<>": "ne", "!=": "ne", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte",
  "is distinct from": "ne", "is not": "ne", is: "eq", "not in": "notIn", in: "in",
};
const comparison = /^([\w."`]+) *(<>|[!<>]?=|[<>]|\b(?:is distinct from|is not|is|not in|in)\b) *(.+)$/i;

/** @param {string} sql */
const sourceOf = (sql) => bare(/^[\w."`]*/.exec(clause(sql, "from"))?.[0] ?? "");

/** @type {(part: string, values: unknown[]) => Condition[]} */
function readCondition(part, values) {
  const [, isAbsent, subquery] = /^(not exists|\S+ not in)?[^(]*\( ?(select .*)/i.exec(part) ?? [];
  if (subquery) return isAbsent ? [condition(sourceOf(subquery), "none", null)] : readFilter(clause(subquery, "where"), values);
  if (part.startsWith("(")) return readFilter(part.slice(1), values);
  if (/^not /i.test(part)) return negated(readCondition(part.slice(4), values));
  if (/^[a-z_"`][\w."`]*$/i.test(part)) return [condition(bare(part), "eq", true)];
  const [, field, operator, operand] = comparison.exec(part) ?? [];
  if (!field) return [];
  const list = /^(?:any ?)?\((.*)/i.exec(operand)?.[1];
  const value = list === undefined ? valueIn(operand, values) : listIn(list).flatMap((item) => valueIn(item, values));
  const test = list !== undefined && operator === "=" ? "in" : tests[operator.toLowerCase()];
  return [value].flat().includes(unknown) ? [] : [condition(bare(field), test, value)];
}

/** @type {(text: string, values: unknown[]) => Condition[]} */
export function readFilter(text, values) {
  const alternatives = split(text, /^or$/i).map((all) => split(all, /^and$/i).flatMap((part) => readCondition(part, values)));
  return alternatives.length > 1 ? [{ any: alternatives }] : alternatives[0];
}

/** @type {(pairs: string[][], values: unknown[]) => import("./memory.js").Row} */
const rowOf = (pairs, values) => Object.fromEntries(pairs.map(([name, text = ""]) => [bare(name), valueIn(text, values, bare(name))]));

/** @type {(text: string, values: unknown[]) => import("./memory.js").Row} */
const assignments = (text, values) => rowOf(listIn(text).map((part) => part.split(/=(.*)/)), values);

/** @type {(sql: string, values: unknown[]) => Statement} */
function readQuery(sql, values) {
  const verb = /^\w*/.exec(sql)?.[0].toLowerCase() ?? "";
  if (verb === "truncate") return { verb, kind: "repeatable", resource: bare(sql.replace(/^truncate (table )?(\S+).*/i, "$2")), does: "delete" };
  const [selected, ...others] = listIn(clause(sql, "select"));
  const [, aggregate, inner] = (others.length === 0 && !/\bgroup by\b/i.test(sql) && /^(count|exists) ?\((.*)/i.exec(selected ?? "")) || [];
  const name = bare(/ ([\w"`]+)$/.exec(selected ?? "")?.[1] ?? aggregate?.toLowerCase() ?? "");
  const tally = aggregate ? { name, exists: /exists/i.test(aggregate) } : undefined;
  const query = tally?.exists ? inner : sql;
  const resource = sourceOf(query);
  // A procedure, or a function that is selected from no table, may be what claims the work.
  const isOpaque = verb === "call" || (verb === "select" && /^\w+\(/.test(clause(sql, "from") || selected) && !tally && !/^select now/i.test(sql));
  const kind = /^(create|alter|drop|refresh|call|merge)$/.test(verb) ? "repeatable" : "read";
  const descending = bare(/^by (\S+) desc\b/i.exec(clause(query, "order"))?.[1] ?? "");
  return { verb, kind, resource, tally, descending, where: readFilter(clause(query, "where"), values), covers: isOpaque ? "*" : undefined };
}

/** @type {(sql: string, values: unknown[]) => Statement} */
function readInsert(sql, values) {
  const [, columns = "", items = ""] = /\(([^()]*)\) *(?:values *\(|select )(.*)/i.exec(sql) ?? [];
  const texts = listIn(split(items, /^(from|where)$/i)[0]);
  const written = rowOf(listIn(columns).map((name, i) => [name, texts[i]]), values);
  const row = mapped(written, (value) => (value === unknown ? undefined : value));
  const changes = /\b(?:do update set|on duplicate key update) (.*)/i.exec(sql)?.[1];
  if (changes === undefined && !/^(insert or )?replace/i.test(sql)) {
    const skipsConflicts = /^insert (or )?ignore|\b(do nothing|not exists|not in)\b/i.test(sql);
    return { verb: "insert", kind: skipsConflicts ? "repeatable" : "write", does: "insert", skipsConflicts, data: [row] };
  }
  const set = changes ? assignments(split(changes, /^(where|returning)$/i)[0], values) : row;
  const update = Object.fromEntries(Object.entries(set).map(([name, value]) => [name, value === unknown && name in row ? row[name] : value]));
  const where = byKey(row, listIn(/\bon conflict ?\((.*)/i.exec(sql)?.[1] ?? "id").map(bare));
  const isConditional = clause(changes ?? "", "where") !== "";
  return { verb: "insert", kind: "repeatable", does: isConditional ? "insert" : "upsert", skipsConflicts: isConditional, where, data: [row], update };
}

/**
 * Reads the statement that matters most, if there are several.
 * @param {string} text with $1 or ? for each value
 * @param {unknown[]} values
 * @returns {Statement}
 */
export function readSQL(text, values) {
  let number = 0;
  const plain = text.replace(/('[^']*')|--.*|\/\*[^]*?\*\//g, "$1").replace(/\s+/g, " ");
  const statements = split(plain.replace(/'[^']*'|\?/g, (token) => (token === "?" ? `$${++number}` : token)), /^;$/).filter(Boolean);
  const writes = /(?:^|[()] ?)((insert(?: or \w+| ignore)? into|replace into|update|delete from) ([\w."`]+).*)/i;
  const [, sql, action, table] = statements.map((statement) => writes.exec(statement)).find(Boolean) ?? [];
  if (!sql) return readQuery(statements.at(-1) ?? "", values);
  const resource = bare(table);
  if (/^(insert|replace)/i.test(action)) return { ...readInsert(sql, values), resource };
  const does = /^delete/i.test(action) ? "delete" : "update";
  const data = [assignments(clause(sql, "set"), values)];
  return { verb: does, kind: "repeatable", resource, does, data, where: readFilter(clause(sql, "where"), values) };
}
