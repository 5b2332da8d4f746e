// The writes of one schedule, and what they do to the rows that later calls get. A mock table is
// small and all of its IDs are the same, so a write reaches a row unless their filters contradict each other.

import { inherit, primitiveOf } from "./learn.js";

/**
 * @typedef {Record<string, any>} Row
 * @typedef {{ field: string, test: string, value: any } | { any: Condition[][] }} Condition
 *
 * @typedef {object} Write
 * @property {string} resource a table, an address or a key
 * @property {"insert" | "update" | "delete"} does
 * @property {Condition[]} where
 * @property {Row} data a field may be `{ $add: 1 }`
 * @property {string} step empty outside any step
 */

/** @param {any} value */
function comparable(value) {
  const plain = primitiveOf(value);
  const isTime = plain instanceof Date || (typeof plain === "string" && /^\d{4}-\d\d-\d\d/.test(plain));
  return isTime ? new Date(plain).getTime() : (plain ?? null);
}

/** @type {Record<string, (value: any, wanted: any) => boolean>} */
const tests = {
  eq: (value, wanted) => value === wanted,
  ne: (value, wanted) => value !== wanted,
  lt: (value, wanted) => value !== null && value < wanted,
  lte: (value, wanted) => value !== null && value <= wanted,
  gt: (value, wanted) => value !== null && value > wanted,
  gte: (value, wanted) => value !== null && value >= wanted,
  in: (value, wanted) => [wanted].flat().map(comparable).includes(value),
  notIn: (value, wanted) => ![wanted].flat().map(comparable).includes(value),
};

/**
 * Whether a row with these fields may pass a filter. A field that nothing has written passes any test,
 * except among alternatives, where the row is taken to have matched the one whose field was written.
 * @type {(where: Condition[], fields: Row) => boolean}
 */
export const passes = (where, fields) =>
  where.every((condition) => {
    if ("any" in condition) {
      const written = condition.any.filter((all) => all.some((inner) => "any" in inner || Object.hasOwn(fields, inner.field)));
      return written.length === 0 || written.some((all) => passes(all, fields));
    }
    const { field, test, value } = condition;
    return !Object.hasOwn(fields, field) || fields[field]?.$add !== undefined || (tests[test]?.(comparable(fields[field]), comparable(value)) ?? true);
  });

/** The fields that a filter fixes. @param {Condition[]} where */
export const fixedBy = (where) =>
  Object.fromEntries(
    where.flatMap((condition) => {
      if ("any" in condition || !["eq", "in"].includes(condition.test) || !/^\w+$/.test(condition.field)) return [];
      const value = condition.test === "in" ? [condition.value].flat()[0] : condition.value;
      return value === undefined ? [] : [[condition.field, value]];
    }),
  );

/** @type {(row: any, fields: Row) => any} */
export function withFields(row, fields) {
  if (Object(row) !== row || Array.isArray(row) || Object.keys(fields).length === 0) return row;
  const copy = inherit(Object.defineProperties({}, Object.getOwnPropertyDescriptors(row)), row);
  for (const [name, given] of Object.entries(fields)) {
    const value = given?.$add === undefined ? given : Number(row[name] ?? 0) + Number(given.$add);
    Object.defineProperty(copy, name, { value, enumerable: true, writable: true, configurable: true });
  }
  return copy;
}

export class Memory {
  /** @param {Write[]} writes */
  constructor(writes) {
    this.writes = writes;
  }

  /**
   * Applies the writes so far to the rows that a filter had at the start.
   * @param {string} resource
   * @param {Condition[]} where
   * @param {Row[]} initial
   * @returns {{ rows: Row[], changed: boolean, inserted: boolean }} changed is set if a step's write made a difference
   */
  read(resource, where, initial) {
    const identity = fixedBy(where);
    let rows = initial.map((base) => ({ base, fields: /** @type {Row} */ ({}), isNew: false }));
    let byStep = false;
    for (const write of this.writes.filter((write) => write.resource === resource)) {
      const reached = rows.filter((row) => passes(write.where, { ...identity, ...row.fields }));
      if (write.does === "insert") rows.push({ base: initial[0] ?? {}, fields: { ...write.data }, isNew: true });
      else if (write.does === "delete") rows = rows.filter((row) => !reached.includes(row));
      else for (const row of reached) row.fields = { ...row.fields, ...write.data };
      byStep ||= write.step !== "";
    }
    rows = rows.filter((row) => passes(where, row.fields));
    const differs = (/** @type {(typeof rows)[0]} */ { base, fields, isNew }) =>
      isNew || Object.keys(fields).some((name) => Object.keys(Object(base)).includes(name) && comparable(base[name]) !== comparable(fields[name]));
    return {
      rows: rows.map(({ base, fields }) => withFields(base, { ...identity, ...fields })),
      changed: byStep && (rows.length !== initial.length || rows.some(differs)),
      inserted: initial.length === 0 && rows.length > 0,
    };
  }

  /**
   * Whether an earlier insert has the same value for one of the keys.
   * @param {Write} write
   * @param {string[][]} keys
   */
  conflicts({ resource, data, step }, keys) {
    const deleted = this.writes.findLastIndex((earlier) => earlier.resource === resource && earlier.does === "delete");
    // Only the same step's rows count, since two mock IDs are equal where real ones would not be.
    const earlier = this.writes.filter((other, i) => i > deleted && other.resource === resource && other.does === "insert" && other.step === step);
    return keys.some((key) => earlier.some((other) => key.every((name) => data[name] !== undefined && comparable(data[name]) === comparable(other.data[name]))));
  }

  /** Whether an update replaces a value that a step wrote, other than a time. @param {Write} write */
  undoes({ resource, where, data }) {
    return Object.entries(data).some(([name, value]) => {
      const last = this.writes.findLast((other) => other.resource === resource && Object.hasOwn(other.data, name) && passes(other.where, fixedBy(where)));
      const isState = ["string", "boolean"].includes(typeof comparable(value));
      return isState && last !== undefined && last.step !== "" && last.does === "update" && comparable(last.data[name]) !== comparable(value);
    });
  }
}
