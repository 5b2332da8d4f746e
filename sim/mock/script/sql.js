// Reads as much of an SQL statement as the mocks need: what it does, to which table, and with which values.

/** @typedef {import("./memory.js").Condition} Condition */

/** Splits at a separator that is outside parentheses and quotes. @type {(text: string, separator: RegExp) => string[]} */
function split(text, separator) {
  const parts = [""];
  let depth = 0;
  for (const token of text.match(/'[^']*'|\w+|[^]/g) ?? []) {
    depth += Number(token === "(") - Number(token === ")");
    if (depth === 0 && separator.test(token)) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/** @param {string} name perhaps quoted, or with a prefix */
export const bare = (name) => name.trim().replace(/^.*\./, "").replace(/["`]/g, "");

const unknown = Symbol("an expression");

/** @type {(text: string, values: unknown[]) => any} */
function valueIn(text, values) {
  const plain = text.trim().replace(/::[\w[\]]+$/, "");
  const added = /^(?:coalesce\()?[\w."]+(?:, *0\))? *([+-]) *(\$\d+|\d+)$/i.exec(plain);
  if (added) return { $add: Number(valueIn(added[2], values)) * (added[1] === "+" ? 1 : -1) };
  if (/^\$\d+$/.test(plain)) return values[Number(plain.slice(1)) - 1];
  if (/^'[^']*'$/.test(plain)) return plain.slice(1, -1);
  if (/^(now\(\)|current_timestamp)$/i.test(plain)) return new Date();
  return /^(true|false|null|-?\d+(\.\d+)?)$/i.test(plain) ? JSON.parse(plain.toLowerCase()) : unknown;
}

/** @type {Record<string, string>} */
const tests = { "=": "eq", "<>": "ne", "!=": "ne", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte", is: "eq", "is not": "ne", in: "in", "not in": "notIn" };

/** @type {(text: string, values: unknown[]) => Condition[]} */
function conditions(text, values) {
  const alternatives = split(text, /^or$/i);
  if (alternatives.length > 1) return [{ any: alternatives.map((part) => conditions(part, values)) }];
  return split(text, /^and$/i).flatMap((part) => {
    if (/^\(.*\)$/s.test(part)) return conditions(part.slice(1, -1), values);
    const [, field, test, operand] = /^([\w."`]+) *(<>|[!<>]?=|[<>]|is not\b|is\b|not in\b|in\b) *(.+)$/is.exec(part) ?? [];
    if (!field) return [];
    const value = /in$/i.test(test) ? split(operand.slice(1, -1), /,/).map((item) => valueIn(item, values)) : valueIn(operand, values);
    return [value].flat().includes(unknown) ? [] : [{ field: bare(field), test: tests[test.toLowerCase()], value }];
  });
}

/** @type {(pairs: string[][], values: unknown[]) => import("./memory.js").Row} */
const rowOf = (pairs, values) => Object.fromEntries(pairs.map(([name, text = ""]) => [bare(name), valueIn(text, values)]).filter(([, value]) => value !== unknown));

/**
 * Reads the statement that matters most, if there are several.
 * @param {string} text with $1 or ? for each value
 * @param {unknown[]} values
 * @returns {{ verb: string } & Pick<import("./calls.js").Call, "kind" | "resource" | "where" | "does" | "data" | "skipsConflicts">}
 */
export function readSQL(text, values) {
  let number = 0;
  const statements = split(text.replace(/--.*/g, "").replace(/\s+/g, " ").replace(/(?<=[(,=<> ])\?(?=[), ]|$)/g, () => `$${++number}`), /;/);
  const writes = /\b(insert(?: or \w+| ignore)? into|replace into|(?<!for |do |key )update|delete from) ([\w."`]+)/i;
  const sql = statements.find((statement) => writes.test(statement)) ?? statements.at(-1) ?? "";
  const where = conditions(/\bwhere (.*?)(?: (?:order by|group by|limit|returning|for update)\b.*)?$/i.exec(sql)?.[1] ?? "", values);
  const [, action, table] = writes.exec(sql) ?? [];
  if (!action) {
    const verb = /^\w*/.exec(sql)?.[0].toLowerCase() ?? "";
    return { verb, kind: /^(create|alter|drop|truncate|refresh|call)$/.test(verb) ? "repeatable" : "read", resource: bare(/\bfrom ([\w."`]+)/i.exec(sql)?.[1] ?? ""), where };
  }
  const resource = bare(table);
  if (/^delete/i.test(action)) return { verb: "delete", kind: "repeatable", resource, where, does: "delete" };
  if (/^update/i.test(action)) {
    const assignments = split(/\bset (.*?)(?: (?:where|from|returning)\b.*)?$/i.exec(sql)?.[1] ?? "", /,/);
    const row = rowOf(assignments.map((part) => part.split(/=(.*)/)), values);
    return { verb: "update", kind: Object.values(row).some((value) => value?.$add) ? "write" : "repeatable", resource, where, does: "update", data: [row] };
  }
  const [, columns = "", items = ""] = /\(([^()]*)\) *values *\(((?:[^()]|\([^()]*\))*)\)/i.exec(sql) ?? [];
  const data = [rowOf(split(columns, /,/).map((name, i) => [name, split(items, /,/)[i]]), values)];
  const isSafe = /\bon (conflict|duplicate)\b|\bwhere not exists\b/i.test(sql) || !/^insert into/i.test(action);
  const skipsConflicts = /do nothing|ignore|not exists/i.test(sql);
  return { verb: "insert", kind: isSafe ? "repeatable" : "write", resource, does: isSafe && !skipsConflicts ? "upsert" : "insert", skipsConflicts, data };
}
