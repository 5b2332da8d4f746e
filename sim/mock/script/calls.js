// Answers one call to the outside world: from the shapes during a search, and otherwise from the frozen world.

import { valueOf } from "./learn.js";
import { Memory, withFields } from "./memory.js";
import { mockID } from "./names.js";
import { reach } from "./search.js";
import { Shape } from "./shape.js";
import { freeze, isSparse, shown, thaw } from "./values.js";

/**
 * @typedef {import("./memory.js").Write} Write
 * @typedef {{ step?: string, stack: string }} Origin
 * @typedef {{ env?: Record<string, string>, user?: unknown, answers?: Record<string, unknown>, unique?: Record<string, string[][]> }} World
 *
 * @typedef {object} Call
 * @property {string} name as the trace shows it
 * @property {string} [answerName] its name in a file of mocks, if that is another
 * @property {"read" | "write" | "repeatable" | "model"} kind
 * @property {Origin} from
 * @property {"row" | "rows" | "count" | "text" | "none"} [returns] if it is known
 * @property {string} [key] its idempotency key
 * @property {unknown} [sent]
 * @property {string} [resource] if set, its writes are remembered, and change its reads
 * @property {Write["where"]} [where]
 * @property {Write["does"] | "upsert"} [does]
 * @property {import("./memory.js").Row[]} [data]
 * @property {string[][]} [unique] the table's unique keys, besides those that the world has
 * @property {boolean} [skipsConflicts]
 * @property {boolean} [isHTTP]
 */

/**
 * What the mocks need of the runner, which fills it in.
 * @type {{
 *   origin(): Origin, site(from?: Origin): string, inStep(id: string, work: () => unknown): unknown, fails(name: string): boolean,
 *   effect(call: Call): void, report(call: Call, value: string, code: string): void, remember(writes: unknown[]): void,
 * }}
 */
export const host = Object();

/** The failure of a mocked call. The code is "conflict" for a unique key that is taken. */
export class MockError extends Error {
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

/** Returns the call's answer before any write, and whether it has gaps. @param {Call} call */
function initialAnswer({ name, answerName = name, returns, isHTTP }) {
  if (!state.shapes) {
    const frozen = state.world.answers?.[answerName];
    const plain = { rows: [], count: 0, text: "mock", row: { id: mockID }, none: {} }[returns ?? "none"];
    return { answer: thaw(frozen === undefined ? plain : frozen), sparse: returns !== "none" && isSparse(frozen) };
  }
  let shape = state.shapes.get(answerName);
  if (!shape) {
    state.shapes.set(answerName, (shape = new Shape(returns === "text" ? "text" : "")));
    if (returns) shape.learn(/** @type {const} */ ({ rows: "array", count: "number", text: "string", row: "object", none: "object" })[returns]);
    if (returns === "rows") shape.inner.learn("object");
    shape.offer({ value: { $error: "the mock call failed" } });
    for (const $status of isHTTP ? [404, 500] : []) shape.offer({ value: { $status } });
  }
  return { answer: valueOf(shape), sparse: false };
}

/**
 * Applies a call to the remembered rows.
 * @param {Call & { resource: string }} call
 * @param {any} answer
 * @returns {{ answer: unknown, count: number, writes: Write[], code: string }}
 */
function withMemory({ resource, where = [], does, data = [{}], returns, from, unique = [], skipsConflicts, isHTTP }, answer) {
  const step = from.step ?? "";
  const initial = Array.isArray(answer) ? answer : (returns === "count" ? answer > 0 : answer !== null) ? [returns === "count" ? {} : answer] : [];
  const formed = (/** @type {any[]} */ rows) => (Array.isArray(answer) ? rows : returns === "count" ? answer + rows.length - initial.length : (rows[0] ?? null));
  if (does === "insert" || does === "upsert") {
    const keys = [["id"], ["_id"], ...unique, ...(state.world.unique?.[resource.toLowerCase()] ?? [])];
    const all = data.map((row) => /** @type {Write} */ ({ resource, does: "insert", where: [], data: row, step }));
    const fresh = all.filter((write) => !state.memory.conflicts(write, does === "upsert" || skipsConflicts ? [[]] : keys));
    if (fresh.length < all.length && does === "insert" && !skipsConflicts) throw new MockError(`duplicate key value violates a unique constraint of ${resource}`, "conflict");
    const updates = does === "upsert" ? all.map((write) => /** @type {Write} */ ({ ...write, does: "update", where })) : [];
    const stored = does === "upsert" ? all : initial.length > 0 || !skipsConflicts ? fresh : [];
    return { answer: formed(stored.map((write) => withFields(initial[0] ?? {}, write.data))), count: stored.length, writes: [...updates, ...fresh], code: "" };
  }
  const { rows, changed, inserted } = state.memory.read(resource, where, initial);
  if (!does) return { answer: formed(rows), count: rows.length, writes: [], code: changed ? "changed" : inserted ? "sparse" : "" };
  const write = { resource, does, where, data: data[0], step };
  const code = step === "" && state.memory.undoes(write) ? "undoes" : "";
  return { answer: isHTTP ? answer : formed(rows.map((row) => withFields(row, write.data))), count: rows.length, writes: rows.length > 0 || isHTTP ? [write] : [], code };
}

/** @param {{ writes: Write[], effects: Call[] }} done */
function commit({ writes, effects }) {
  if (state.shapes) return;
  if (writes.length > 0) host.remember(writes.map((write) => freeze(write, -3)));
  effects.forEach((call) => host.effect(call));
}

/**
 * Returns a call's answer and how many rows it concerned, or throws a MockError.
 * @param {Call} call
 * @returns {{ answer: any, count: number }}
 */
export function perform(call) {
  const report = (/** @type {unknown} */ value, /** @type {string} */ code) => state.shapes || host.report(call, shown(value), code);
  if (state.shapes) reach(`${call.kind === "read" || call.kind === "model" ? "read" : "write"} ${call.name.split("?")[0].replace(/\/.*/, "")} ${host.site(call.from)}`);
  const { answer, sparse } = initialAnswer(call);
  const isWrite = call.kind === "write" || call.kind === "repeatable";
  /** @type {ReturnType<typeof withMemory>} */
  let result = { answer, count: answer === null ? 0 : 1, writes: [], code: "" };
  try {
    if (!state.shapes && host.fails(call.name)) throw new MockError("made to fail");
    if (answer?.$error !== undefined) throw new MockError(String(answer.$error));
    if (call.resource && !answer?.$status) result = withMemory({ ...call, resource: call.resource }, answer);
  } catch (error) {
    if (error instanceof MockError) report(isWrite ? call.sent : undefined, "failed");
    throw error;
  }
  report(isWrite ? call.sent : result.answer, result.code || (sparse ? "sparse" : ""));
  state.memory.writes.push(...result.writes);
  const happened = call.kind !== "read" && !answer?.$status && (result.count > 0 || !call.resource || call.isHTTP);
  const done = { writes: result.writes, effects: happened ? [call] : [] };
  const transaction = call.resource && !call.isHTTP ? state.transactions.get(call.from.step ?? "") : undefined;
  if (!transaction) commit(done);
  transaction?.writes.push(...done.writes);
  transaction?.effects.push(...done.effects);
  return result;
}

/** Begins a transaction, which takes all that the current step writes to a database. It reports false inside another. */
export function begin() {
  const step = host.origin().step ?? "";
  return !state.transactions.has(step) && Boolean(state.transactions.set(step, { writes: [], effects: [] }));
}

/** @param {boolean} commits */
export function end(commits) {
  const step = host.origin().step ?? "";
  const transaction = state.transactions.get(step);
  state.transactions.delete(step);
  if (transaction && commits) commit(transaction);
  else state.memory.writes = state.memory.writes.filter((write) => !transaction?.writes.includes(write));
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
