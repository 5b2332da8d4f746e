// Supabase: its tables through PostgREST, and its other services as plain calls.

import { MockError } from "./calls.js";
import { definedIn, lastCall } from "./chain.js";
import { byKey, condition, conditions, doesBy, negated } from "./databases.js";

/** @typedef {import("./memory.js").Condition} Condition */

/** Reads a test in PostgREST's own notation, such as "not.in" and "(a,b)". @type {(field: string, test: string, value: any) => Condition[]} */
function readTest(field, test, value) {
  if (test.startsWith("not.")) return negated(readTest(field, test.slice(4), value));
  if (typeof value !== "string") return [condition(field, test === "is" ? "eq" : test, value)];
  if (test === "in") return [condition(field, test, value.replace(/[()"]/g, "").split(","))];
  return [condition(field, test === "is" ? "eq" : test, /^(null|true|false)$/.test(value) ? JSON.parse(value) : value)];
}

/** Reads a list such as "a.eq.1,and(b.is.null,c.eq.2)". @type {(text: string) => Condition[][]} */
const alternativesIn = (text) =>
  (text.match(/(?:[^,(]|\([^)]*\))+/g) ?? []).map((part) => {
    if (part.startsWith("and(")) return alternativesIn(part.slice(4, -1)).flat();
    const [, field = "", test = "", value] = /^(\w+)\.((?:not\.)?\w+)\.(.*)$/.exec(part.trim()) ?? [];
    return readTest(field, test, value);
  });

/** @type {(link: import("./chain.js").Link) => Condition[]} */
function readFilter({ name, args }) {
  const [field, value, operand] = args ?? [];
  if (name === "match") return conditions(field);
  if (name === "or") return [{ any: alternativesIn(String(field)) }];
  if (name === "not") return negated(readTest(field, value, operand));
  if (name === "filter") return readTest(field, value, operand);
  return /^(eq|neq|is|in|notIn|[lg]te?)$/.test(name) ? [condition(field, name === "is" ? "eq" : name, value)] : [];
}

/** @type {import("./databases.js").Style} */
export const supabase = {
  read(chain, { name, args }) {
    const service = chain.find((link) => /^(storage|auth|functions)$/.test(link.name))?.name;
    if (service) return { name: `${service}.${name}` };
    // Only its name tells what a database function does.
    if (name === "rpc") {
      const adds = /^(in|de)crement/.test(args[0]);
      return { name: `rpc.${args[0]}`, sent: args[1], ...(adds && { kind: "write", covers: undefined }) };
    }
    const table = lastCall(chain, "from")?.args?.[0];
    const one = lastCall(chain, "single maybeSingle");
    const { ignoreDuplicates, onConflict = "id", head } = Object(args[1]);
    const [sortedBy, order] = chain.find((link) => link.name === "order")?.args ?? [];
    const data = [name === "select" || name === "delete" ? {} : args[0]].flat().map(definedIn);
    return {
      name: `${table}.${name}`,
      answerName: `${table}.${name}${one ? ".single" : ""}`,
      resource: table,
      where: name === "upsert" ? byKey(data[0] ?? {}, onConflict.split(/, */)) : chain.flatMap(readFilter),
      descending: order?.ascending === false ? sortedBy : undefined,
      does: ignoreDuplicates ? "insert" : doesBy(name),
      skipsConflicts: ignoreDuplicates,
      data,
      returns: one ? "row" : "rows",
      wrap(answer, count) {
        if (answer === null && one?.name === "single") throw new MockError("The result contains 0 rows", "PGRST116");
        return { data: lastCall(chain, "select") && !head ? answer : null, error: null, count, status: 200 };
      },
    };
  },
};
