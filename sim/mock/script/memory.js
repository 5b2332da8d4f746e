// The writes of one schedule, and what they do to the rows that later calls get. A mock table is
// small and all of its IDs are the same, so a write reaches a row unless their filters contradict each other.

import { chainOf } from "./chain.js";
import { inherit, isProxy, primitiveOf } from "./learn.js";

/**
 * @typedef {Record<string, any>} Row
 * @typedef {{ field: string, test: string, value: any } | { any: Condition[][] }} Condition
 *
 * @typedef {object} Write
 * @property {string} resource a table, an address or a key
 * @property {"insert" | "update" | "upsert" | "delete"} does
 * @property {Condition[]} where
 * @property {Row} data a field may be `{ $add: 1 }`, `{ $push: item }` or `{ $unknown: true }`
 * @property {Row} [created] the row that an upsert makes if it finds none
 * @property {string} step empty outside any step
 * @property {string} attempt
 * @property {number} at its time
 *
 * @typedef {{ base: Row, fields: Row, isNew: boolean }} Stored a mock row, and the fields that were written to it
 */

/** One spelling for the names that a model, its table and a relation to it may have. @param {string} name */
export const spelling = (name) => name.toLowerCase().replaceAll("_", "").replace(/(ies|y|s|(?<=s|x|ch)es?)$/, "");

/** Whether a field's new value depends on its old one. @param {any} value */
export const accumulates = (value) => value?.$add !== undefined || value?.$push !== undefined;

const isoTime = /^\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+(Z|[+-][\d:]+)?)?$/;

/** A time becomes a number. Text that only begins with a date, as a key may, stays text. @param {any} value */
function comparable(value) {
  const plain = primitiveOf(chainOf(value) ? value.valueOf() : value);
  const isTime = plain instanceof Date || (typeof plain === "string" && isoTime.test(plain) && !Number.isNaN(Date.parse(plain)));
  return isTime ? new Date(plain).getTime() : (plain ?? null);
}

/** Whether two values, or lists of them, share one. As in SQL, 1 is "1" and true. @type {(a: unknown, b: unknown) => boolean} */
function overlap(a, b) {
  const [left, right] = [a, b].map((value) => [value].flat().map(comparable));
  return left.some((x) => right.some((y) => x === y || (Object(x) !== x && Object(y) !== y && x == y)));
}

/** @type {Record<string, (value: any, wanted: any) => boolean>} */
const tests = {
  eq: overlap,
  in: overlap,
  ne: (value, wanted) => !overlap(value, wanted),
  notIn: (value, wanted) => !overlap(value, wanted),
  lt: (value, wanted) => value !== null && value < wanted,
  lte: (value, wanted) => value !== null && value <= wanted,
  gt: (value, wanted) => value !== null && value > wanted,
  gte: (value, wanted) => value !== null && value >= wanted,
};

/**
 * Whether a row with these fields may pass a filter. A field that nothing has written passes any test,
 * except among alternatives, where the row is taken to have matched the one whose field was written.
 * @type {(where: Condition[], fields: Row) => boolean}
 */
const passes = (where, fields) =>
  where.every((condition) => {
    if ("any" in condition) {
      const written = condition.any.filter((all) => mentions(all, fields));
      return written.length === 0 || written.some((all) => passes(all, fields));
    }
    const { field, test, value } = condition;
    if (!Object.hasOwn(fields, field) || fields[field]?.$add !== undefined) return true;
    if (fields[field]?.$unknown) return test === "ne" && value === null; // it was most likely written in order to fail the test
    return tests[test]?.(comparable(fields[field]?.$push ?? fields[field]), comparable(value)) ?? true;
  });

/** @type {(where: Condition[], fields: Row) => boolean} */
const mentions = (where, fields) => where.some((one) => ("any" in one ? mentions(one.any.flat(), fields) : Object.hasOwn(fields, one.field)));

/** The fields that a filter fixes. @type {(where: Condition[]) => Row} */
export const fixedBy = (where) =>
  Object.fromEntries(
    where.flatMap((condition) => {
      if ("any" in condition || !["eq", "in"].includes(condition.test) || !/^\w+$/.test(condition.field)) return [];
      const value = condition.test === "in" ? [condition.value].flat()[0] : condition.value;
      return value === undefined || value instanceof RegExp ? [] : [[condition.field, value]];
    }),
  );

/** @type {(old: () => any, given: any) => unknown} */
function newValue(old, given) {
  if (given?.$add !== undefined) return Number(old() ?? 0) + Number(given.$add);
  if (given?.$push !== undefined) return [...(old() ?? []), given.$push];
  return given?.$unknown ? (old() ?? "mock") : given;
}

/** @type {(row: any, fields: Row) => any} */
export function withFields(row, fields) {
  if (Object(row) !== row || Array.isArray(row) || Object.keys(fields).length === 0) return row;
  const copy = inherit(Object.defineProperties({}, Object.getOwnPropertyDescriptors(row)), row);
  for (const [path, given] of Object.entries(fields)) {
    const [name, inner] = path.split(/\.(.+)/);
    const value = inner ? withFields(copy[name] ?? {}, { [inner]: given }) : newValue(() => row[name], given);
    Object.defineProperty(copy, name, { value, enumerable: true, writable: true, configurable: true });
  }
  return copy;
}

/** Returns a row's written fields after an update. @type {(fields: Row, write: Write) => Row} */
function updated(fields, { data, where }) {
  const [before, after] = [{ ...fixedBy(where), ...fields }, { ...fields, ...data }];
  for (const [name, value] of Object.entries(data)) {
    if (value?.$add === undefined || before[name] === undefined) continue;
    after[name] = before[name]?.$add === undefined ? Number(before[name]) + Number(value.$add) : { $add: before[name].$add + value.$add };
  }
  return after;
}

/** @param {Stored} row */
function differs({ base, fields, isNew }) {
  const known = Object.keys(Object(base));
  return isNew || Object.keys(fields).some((name) => known.includes(name) && comparable(base[name]) !== comparable(fields[name]));
}

/** A new row's time, for a field that the database would fill in, such as "created_at". @type {(base: Row, field: string, at: number) => Row} */
function timeOfWrite(base, field, at) {
  if (!field || isProxy(base)) return {};
  if (base[field] instanceof Date) return { [field]: new Date(at) };
  return typeof base[field] === "string" && isoTime.test(base[field]) ? { [field]: new Date(at).toISOString() } : {};
}

export class Memory {
  /** What each step has done that makes its later writes safe to repeat. @type {Set<string>} */
  covered = new Set();

  /** @param {Write[]} writes */
  constructor(writes) {
    this.writes = writes;
    /** How many writes there were at the last kill or failed call. With the run's number, it tells attempts apart. */
    this.mark = writes.length;
  }

  /**
   * Applies the writes so far to the rows that a filter had at the start.
   * @param {Pick<Write, "resource" | "where" | "step">} query
   * @param {Row[]} initial
   * @param {string} descending the field that the rows are sorted by, largest first, which puts new rows in front
   * @returns {{ rows: Row[], changed: boolean, inserted: boolean }} changed is set if a step's write made a difference
   */
  read({ resource, where, step }, initial, descending = "") {
    const identity = fixedBy(where);
    const writes = this.writes.filter((write) => write.resource === resource);
    /** @type {Stored[]} */
    let rows = initial.map((base) => ({ base, fields: {}, isNew: false }));
    const base = initial[0] ?? {};
    for (const write of writes) {
      const add = (/** @type {Row} */ fields) =>
        rows.splice(descending ? 0 : rows.length, 0, { base, fields: { ...timeOfWrite(base, descending, write.at), ...fields }, isNew: true });
      const reached = write.does === "insert" ? [] : rows.filter((row) => passes(write.where, { ...identity, ...row.fields }));
      if (write.does === "delete") rows = rows.filter((row) => !reached.includes(row));
      else if (reached.length > 0) reached.forEach((row) => (row.fields = updated(row.fields, write)));
      else if (write.does !== "update") add({ ...fixedBy(write.where), ...(write.created ?? write.data) });
      else if (rows.length === 0 && mentions(where, write.data)) add({ ...fixedBy(write.where), ...write.data }); // it may pass the filter now
    }
    const hasRelated = where.some((one) => "test" in one && one.test === "none" && this.#related(one.field, step).length > 0);
    rows = rows.filter((row) => !hasRelated && passes(where, row.fields));
    return {
      rows: rows.map(({ base, fields }) => withFields(base, { ...this.#relations(base, step), ...identity, ...fields })),
      changed: writes.some((write) => write.step !== "") && (rows.length !== initial.length || rows.some(differs)),
      inserted: initial.length === 0 && rows.length > 0,
    };
  }

  /** The rows that a step has added to the table that a relation is named after. @type {(relation: string, step: string) => Row[]} */
  #related(relation, step) {
    const added = this.writes.filter((write) => write.step === step && ["insert", "upsert"].includes(write.does));
    return added.filter((write) => write.resource === spelling(relation)).map((write) => write.created ?? write.data);
  }

  /** The empty relations of a row that the step has filled since. @type {(row: Row, step: string) => Row} */
  #relations(row, step) {
    const fields = isProxy(row) ? [] : Object.entries(Object(row));
    const empty = fields.filter(([name, value]) => (value === null || value?.length === 0) && this.#related(name, step).length > 0);
    return Object.fromEntries(empty.map(([name, value]) => [name, value ? this.#related(name, step) : this.#related(name, step)[0]]));
  }

  /**
   * Returns the unique key, if any, for which an earlier attempt of the step wrote the same values.
   * Other rows don't count, since two mock IDs are equal where real ones would not be.
   * @param {Write} write
   * @param {string[][]} keys
   */
  takenKey(write, keys) {
    const writes = this.writes.filter(({ resource }) => resource === write.resource);
    const kept = writes.slice(writes.findLastIndex(({ does }) => does === "delete") + 1);
    const earlier = kept.filter(({ does, step, attempt }) => does !== "update" && step === write.step && attempt !== write.attempt);
    /** @type {(write: Write, column: string) => unknown} */
    const valueIn = ({ data, created = data }, column) => Object.entries(created).find(([name]) => spelling(name) === spelling(column))?.[1];
    /** @type {(other: Write, column: string) => boolean} */
    const shares = (other, column) => valueIn(write, column) != null && overlap(valueIn(write, column), valueIn(other, column));
    return keys.find((key) => earlier.some((other) => key.every((column) => shares(other, column))));
  }

  /** Whether an update replaces a value that a step wrote, other than a time. @param {Write} write */
  undoes({ resource, where, data }) {
    return Object.entries(data).some(([name, value]) => {
      const last = this.writes.findLast(
        (other) => other.resource === resource && Object.hasOwn(other.data, name) && passes(other.where, fixedBy(where)),
      );
      const isState = ["string", "boolean"].includes(typeof comparable(value));
      return isState && last !== undefined && last.step !== "" && last.does === "update" && comparable(last.data[name]) !== comparable(value);
    });
  }
}
