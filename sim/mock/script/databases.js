// What the readers of database clients share. A reader turns a chain of calls into one call for
// the mocks, and its answer into what that client returns. Each style of packages.json has one.

import { definedIn, isPlainObject } from "./chain.js";

/**
 * @typedef {import("./chain.js").Link} Link
 * @typedef {import("./clients.js").Client} Client
 * @typedef {import("./memory.js").Condition} Condition
 * @typedef {import("./memory.js").Row} Row
 * @typedef {Partial<import("./calls.js").Call> & { wrap?: (answer: any, count: number, isNew: boolean) => unknown }} Reading
 *
 * A Style's optional methods return undefined for whatever needs no special treatment.
 * @typedef {object} Style
 * @property {(chain: Link[], method: Link & { args: any[] }, client: Client) => Reading} read
 * @property {(chain: Link[], key: string, client: Client) => unknown} [property]
 * @property {(chain: Link[], args: any[], client: Client) => unknown} [call] the chain ends with that call
 */

/** @type {Record<string, string>} */
const testNames = { equals: "eq", neq: "ne", nin: "notIn", inArray: "in", notInArray: "notIn" };

/** @type {Record<string, string>} */
const opposites = { eq: "ne", ne: "eq", in: "notIn", notIn: "in", lt: "gte", gte: "lt", gt: "lte", lte: "gt", some: "none" };

/** @type {(field: string, test: string, value: unknown) => Condition} */
export const condition = (field, test, value) => ({ field, test: testNames[test] ?? test, value });

/** @type {(all: Condition[]) => Condition[]} */
export function negated(all) {
  const alternatives = all.map((one) => ("any" in one ? one.any.flatMap(negated) : [{ ...one, test: opposites[one.test] ?? "unknown" }]));
  return alternatives.length > 1 ? [{ any: alternatives }] : alternatives.flat();
}

/** Reads a filter of Prisma or MongoDB. @type {(filter: any) => Condition[]} */
export const conditions = (filter) =>
  Object.entries(definedIn(filter)).flatMap(([field, value]) => {
    if (/^(AND|\$and)$/.test(field)) return [value].flat().flatMap(conditions);
    if (/^(OR|\$or)$/.test(field)) return [{ any: [value].flat().map(conditions) }];
    if (/^(NOT|\$nor)$/.test(field)) return [value].flat().map(conditions).flatMap(negated);
    if (!isPlainObject(value)) return [condition(field, "eq", value)];
    if (field.includes("_") && Object.keys(value).join("_") === field) return conditions(value); // a compound key
    return Object.entries(definedIn(value)).flatMap(([name, operand]) => {
      const test = name.replace("$", "");
      if (test === "not") return negated(conditions({ [field]: operand }));
      return test === "exists" ? condition(field, operand ? "ne" : "eq", null) : condition(field, test, operand);
    });
  });

/** Returns the row with each value changed, less those that become undefined. @type {(row: unknown, change: (value: any) => unknown) => Row} */
export const mapped = (row, change) => definedIn(Object.fromEntries(Object.entries(definedIn(row)).map(([name, value]) => [name, change(value)])));

/** The filter by which an upsert finds its row. @type {(row: Row, key: string[]) => Condition[]} */
export const byKey = (row, key) => key.filter((field) => field in row).map((field) => condition(field, "eq", row[field]));

const verbs = /** @type {const} */ ([
  ["upsert", /upsert/i],
  ["update", /update|replace/i],
  ["delete", /delete|remove/i],
  ["insert", /create|insert/i],
]);

/** @param {string} method */
export const doesBy = (method) => verbs.find(([, pattern]) => pattern.test(method))?.[0];

/** The first field of an order such as `{ createdAt: "desc" }` or `{ createdAt: -1 }`, if it is descending. @param {unknown} order */
export function descendingIn(order) {
  const [field, direction] = Object.entries(Object([order].flat()[0]))[0] ?? [];
  return direction === "desc" || direction === -1 ? field : undefined;
}
