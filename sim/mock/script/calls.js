// Answers one call to the outside world: from the shapes during a search, and otherwise from the frozen world.

import { valueOf } from "./learn.js";
import { accumulates, fixedBy, Memory, spelling, withFields } from "./memory.js";
import { mockID } from "./names.js";
import { reach } from "./search.js";
import { Shape } from "./shape.js";
import { freeze, isSparse, mostDepth, shown, thaw } from "./values.js";

/**
 * @typedef {import("./memory.js").Write} Write
 * @typedef {{ run?: number, step?: string, repeat?: number, stack: string }} Origin
 * @typedef {{ env?: Record<string, string>, user?: unknown, answers?: Record<string, unknown>, unique?: Record<string, string[][]> }} World
 *
 * @typedef {object} Call
 * @property {string} name as the trace shows it
 * @property {string} [answerName] its name in a file of mocks, if that differs
 * @property {"read" | "write" | "repeatable" | "model"} kind
 * @property {Origin} from
 * @property {"row" | "rows" | "count" | "text" | "none"} [returns] if it is known
 * @property {string} [key] its idempotency key
 * @property {unknown} [sent]
 * @property {string} [resource] if set, its writes are remembered, and change its reads
 * @property {Write["where"]} [where]
 * @property {string} [descending] the field that it sorts by, largest first
 * @property {Write["does"]} [does]
 * @property {import("./memory.js").Row[]} [data]
 * @property {import("./memory.js").Row} [update] what an upsert changes in a row that exists, if that is not its data
 * @property {string[][]} [unique] the table's unique keys, besides those that the world has
 * @property {boolean} [skipsConflicts]
 * @property {boolean} [expectsConflicts] whether the program handles a taken key, so that a table with no known schema may have one
 * @property {string} [subject] what it adds to, if it has no resource
 * @property {string} [covers] a subject, or "*" for all, whose later writes in this step it makes safe to repeat
 * @property {boolean} [isKey] whether its resource is a key of Redis, and not a table
 * @property {boolean} [isHTTP]
 *
 * @typedef {{ answer: any, count: number, isNew?: boolean, writes: Write[], code: string }} Result
 */

/**
 * What the mocks need of the runner, which fills it in.
 * @type {{
 *   origin(): Origin, site(from?: Origin): string, inStep(id: string, work: () => unknown): unknown, fails(name: string): boolean,
 *   effect(call: Call): void, report(call: Call, value: string, code: string): void, remember(writes: unknown[]): void,
 * }}
 */
export const host = Object();

/** The failure of a mocked call. */
export class MockError extends Error {
  /** The unique key that is taken, if that is why. @type {string[] | undefined} */
  takenKey;

  /** @param {string} message */
  constructor(message, code = "") {
    super(message);
    this.code = code;
  }
}

export const state = {
  /** @type {World} */
  world: {},
  /** Each call's answer, during a search. @type {Map<string, Shape> | undefined} */
  shapes: undefined,
  memory: new Memory([]),
  /** The open transaction of each step. @type {Map<string, { writes: Write[], effects: Call[] }>} */
  transactions: new Map(),
};

/** Returns the call's answer before any write, and whether any of it is null or empty. @param {Call} call */
function initialAnswer({ name, answerName = name, returns, isHTTP }) {
  if (!state.shapes) {
    const frozen = state.world.answers?.[answerName];
    const plain = { rows: [], count: 0, text: "mock", row: { id: mockID }, none: {} }[returns ?? "none"];
    return { answer: thaw(frozen === undefined ? plain : frozen), sparse: returns !== "none" && isSparse(frozen) };
  }
  let shape = state.shapes.get(answerName);
  if (!shape) {
    shape = new Shape(returns === "text" ? "text" : "");
    state.shapes.set(answerName, shape);
    if (returns) shape.learn(/** @type {const} */ ({ rows: "array", count: "number", text: "string", row: "object", none: "object" })[returns]);
    if (returns === "rows") shape.inner.learn("object");
    shape.offer({ value: { $error: "the mock call failed" } });
    for (const $status of isHTTP ? [404, 500] : []) shape.offer({ value: { $status } });
  }
  return { answer: valueOf(shape), sparse: false };
}

/** @param {Origin} from */
const stepOf = ({ step, repeat }) => (step ? `${step}#${repeat ?? 0}` : "");

/** A transaction that an attempt leaves open is lost with its connection. @param {Origin} from */
const connectionOf = (from) => `${from.run} ${stepOf(from)}`;

/** @param {Call} call */
const tableOf = ({ resource, isKey, isHTTP }) => (resource && !isKey && !isHTTP ? spelling(resource) : undefined);

/** The sets of fields that no two of a table's rows may share. @type {(call: Call, row: object) => string[][]} */
function uniqueKeysOf(call, row) {
  if (call.does === "upsert" || call.skipsConflicts) return [[]]; // the program says that there is one
  const declared = Object.entries(state.world.unique ?? {}).filter(([table]) => spelling(table) === tableOf(call));
  const isKnown = call.unique !== undefined || declared.length > 0;
  const guessed = call.expectsConflicts && !isKnown ? Object.keys(row).map((field) => [field]) : [];
  return [["id"], ["_id"], ...(call.unique ?? []), ...declared.flatMap(([, keys]) => keys), ...guessed];
}

/** @type {(call: Call, write: Write, memory: Memory, initial: object[]) => Result} */
function insertRows(call, write, memory, initial) {
  const isUpsert = write.does === "upsert";
  const all = (call.data ?? [{}]).map((row) => (isUpsert ? { ...write, created: row, data: call.update ?? row } : { ...write, data: row }));
  const taken = all.map((one) => memory.takenKey(one, uniqueKeysOf(call, one.data)));
  const takenKey = taken.find(Boolean);
  if (takenKey && !isUpsert && !call.skipsConflicts) throw Object.assign(new MockError(`a unique key of ${call.resource} is taken`), { takenKey });
  // With an empty answer, the rows were there before the schedule began.
  const fresh = call.skipsConflicts && initial.length === 0 ? [] : all.filter((_, i) => !taken[i]);
  const writes = isUpsert ? all : fresh;
  const existing = isUpsert && takenKey ? memory.read(write, initial).rows[0] : undefined;
  const rowAfter = (/** @type {Write} */ { data, created = data, where }) =>
    existing ? withFields(existing, data) : withFields(initial[0] ?? {}, { ...fixedBy(where), ...created });
  return { answer: writes.map(rowAfter), count: writes.length, isNew: fresh.length > 0, writes, code: "" };
}

/** Reads, updates or deletes the rows that pass a filter. @type {(call: Call, write: Write, memory: Memory, initial: object[]) => Result} */
function filterRows(call, write, memory, initial) {
  const { rows, changed, inserted } = memory.read(write, initial, call.descending);
  if (!call.does) return { answer: rows, count: rows.length, writes: [], code: changed ? "changed" : inserted ? "sparse" : "" };
  const code = write.step === "" && memory.undoes(write) ? "undoes" : "";
  // It is remembered even if its own answer has no row, since another call's answer may have one.
  return { answer: rows.map((row) => withFields(row, write.data)), count: rows.length, writes: [write], code };
}

/** Applies a call to the remembered rows. @type {(call: Call, answer: any, memory: Memory) => Result} */
function withMemory(call, answer, memory) {
  const { resource = "", where = [], does = "update", data = [{}], returns, from } = call;
  const attempt = `${from.run} ${state.memory.mark}`;
  const write = { resource: tableOf(call) ?? resource, does, where, data: data[0] ?? {}, step: stepOf(from), attempt, at: Date.now() };
  const single = returns === "count" ? (answer > 0 ? {} : null) : answer;
  const initial = Array.isArray(answer) ? answer : single === null ? [] : [single];
  const result = (does === "insert" || does === "upsert" ? insertRows : filterRows)(call, write, memory, initial);
  if (call.isHTTP && call.does) return { ...result, answer };
  if (returns === "count") return { ...result, answer: answer + result.count - initial.length };
  return Array.isArray(answer) ? result : { ...result, answer: result.answer[0] ?? null };
}

/** A write holds the program's values up to three levels down. */
const mostWriteDepth = mostDepth + 3;

/** @param {{ writes: Write[], effects: Call[] }} done */
function commit({ writes, effects }) {
  if (state.shapes) return void state.memory.writes.push(...writes);
  const frozen = writes.map((write) => freeze(write, mostWriteDepth));
  state.memory.writes.push(...frozen.map(thaw));
  if (writes.length > 0) host.remember(frozen);
  effects.forEach((call) => host.effect(call));
}

/** A call's kind, given what it changes and what its step has done before. @type {(call: Call) => Call["kind"]} */
function kindOf(call) {
  const { covered } = state.memory;
  const [step, table] = [stepOf(call.from), tableOf(call)];
  const changes = call.does === "update" || call.does === "upsert" ? (call.update ?? call.data?.[0]) : undefined;
  const kind = !call.isHTTP && Object.values(changes ?? {}).some(accumulates) ? "write" : call.kind;
  const subject = call.subject ?? table ?? call.resource;
  const isCovered = covered.has(`${step} *`) || covered.has(`${step} ${subject}`);
  // A step that deletes rows before it inserts them leaves the same rows each time.
  if (call.covers || call.does === "delete") covered.add(`${step} ${call.covers ?? subject}`);
  return kind === "write" && isCovered ? "repeatable" : kind;
}

/**
 * Returns a call's answer and how many rows it concerned, or throws a MockError.
 * @param {Call} given
 * @returns {Result}
 */
export function perform(given) {
  const call = { ...given, kind: kindOf(given) };
  const isWrite = call.kind === "write" || call.kind === "repeatable";
  /** @type {(value: unknown, code: string) => void} */
  const report = (value, code) => {
    if (!state.shapes) host.report(call, shown(value), code);
  };
  const [service] = call.name.split(/[?/]/); // a URL may differ from run to run
  if (state.shapes) reach(isWrite ? "write" : "read", `${service} ${host.site(call.from)}`);
  const { answer, sparse } = initialAnswer(call);
  const transaction = tableOf(call) ? state.transactions.get(connectionOf(call.from)) : undefined;
  const memory = transaction ? new Memory([...state.memory.writes, ...transaction.writes]) : state.memory;
  /** @type {Result} */
  let result = { answer, count: answer === null ? 0 : 1, writes: [], code: "" };
  try {
    if (!state.shapes && host.fails(call.name)) {
      state.memory.mark = state.memory.writes.length;
      throw new MockError("made to fail");
    }
    if (answer?.$error !== undefined) throw new MockError(String(answer.$error));
    if (call.resource && !answer?.$status) result = withMemory(call, answer, memory);
  } catch (error) {
    if (error instanceof MockError) report(isWrite ? call.sent : undefined, "failed");
    throw error;
  }
  report(isWrite ? call.sent : result.answer, result.code || (sparse ? "sparse" : ""));
  const isRefused = answer?.$status >= 400;
  const happened = call.kind !== "read" && !isRefused && (result.count > 0 || !call.resource || call.isHTTP);
  const done = { writes: result.writes, effects: happened ? [call] : [] };
  if (!transaction) commit(done);
  transaction?.writes.push(...done.writes);
  transaction?.effects.push(...done.effects);
  return result;
}

/** Begins a transaction, which holds back the current step's database writes. It returns false if one is already open. */
export function begin() {
  const connection = connectionOf(host.origin());
  if (state.transactions.has(connection)) return false;
  state.transactions.set(connection, { writes: [], effects: [] });
  return true;
}

/** @param {boolean} commits */
export function end(commits) {
  const connection = connectionOf(host.origin());
  const transaction = state.transactions.get(connection);
  state.transactions.delete(connection);
  if (transaction && commits) commit(transaction);
}

/** @param {() => unknown} work */
export async function inTransaction(work) {
  const isOutermost = begin();
  try {
    const result = await work();
    if (isOutermost) end(true);
    return result;
  } catch (error) {
    if (isOutermost) end(false);
    throw error;
  }
}
