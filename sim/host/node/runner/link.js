// JSON lines to and from Go, on standard input and output. Reads and writes block,
// so that everything reaches the trace in the order in which it happened.

import { readSync, writeSync } from "node:fs";

const { parse, stringify } = JSON;
const { setImmediate } = globalThis;
const { nextTick, exit } = process;

/** The latest settings from Go: the clock's offset, and whether to send full stack traces. */
export const latest = { skew: 0, deep: false };

/** @type {Map<string, (args: never) => unknown>} */
const handlers = new Map();
const chunk = Buffer.allocUnsafe(1 << 16);
let unsent = "";
let isStale = () => false;

/**
 * Retries on EAGAIN. Another program that shares the pipe may have made it non-blocking.
 * @param {() => number} transfer
 */
function retryWhileBusy(transfer) {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (Object(error).code !== "EAGAIN") throw error;
    }
  }
}

/** Reads one message. Go waits after each line, so a read never goes past the newline. */
function readLine() {
  const parts = [];
  for (;;) {
    const size = retryWhileBusy(() => readSync(0, chunk));
    if (size === 0) exit(1);
    if (chunk[size - 1] !== 10) parts.push(Buffer.from(chunk.subarray(0, size)));
    else return (parts.length ? Buffer.concat([...parts, chunk.subarray(0, size)]) : chunk.subarray(0, size)).toString();
  }
}

function receive() {
  const order = parse(readLine());
  latest.skew = order.skew;
  latest.deep = order.deep;
  return order;
}

/** @param {object} message */
function queue(message) {
  unsent += `${marker}${stringify(message)}\n`;
}

function flush() {
  const bytes = Buffer.from(unsent);
  unsent = "";
  for (let at = 0; at < bytes.length;) at += retryWhileBusy(() => writeSync(1, bytes, at));
}

/** @param {() => boolean} test whether the code that is running belongs to a job that is over */
export function silenceWhen(test) {
  isStale = test;
}

/**
 * @param {string} op
 * @param {(args: never) => unknown} handler its result is awaited and sent as the reply
 */
export function handle(op, handler) {
  handlers.set(op, handler);
}

/**
 * Queues a message for Go, to be sent with the next one.
 * @param {string} op
 * @param {unknown} [args]
 */
export function tellSoon(op, args) {
  if (!isStale()) queue({ op, args });
}

/**
 * @param {string} op
 * @param {unknown} [args]
 */
export function tell(op, args) {
  tellSoon(op, args);
  flush();
}

/**
 * @param {string} op
 * @param {unknown} [args]
 * @returns {unknown} Go's answer
 */
export function ask(op, args) {
  if (!isStale()) {
    queue({ op, args, asks: true });
    flush();
    const answer = receive();
    if (!answer.abandoned) return answer.args;
  }
  throw new Error("the run is over");
}

/** @returns {Promise<void>} resolves when the microtask queue is empty; call it from a microtask */
export const microtasksDone = () => new Promise((resolve) => nextTick(resolve));

/** @returns {Promise<void>} after a turn of the event loop */
export const loopTurned = () => new Promise((resolve) => setImmediate(resolve));

let replyIdle = () => {};
let findWork = () => false;
const onDry = () => findWork() || setImmediate(replyIdle);

/** @param {() => boolean} find is called when the event loop is empty, and reports whether it has given it more to do */
export function whenDry(find) {
  findWork = find;
}

/** Lets Node end when nothing keeps it alive, as a script expects. */
export function endWhenDry() {
  process.off("beforeExit", onDry);
}

/** Handles requests from Go until the process exits. */
export async function serve() {
  process.on("beforeExit", onDry);
  await null; // from here on it runs in a microtask
  for (;;) {
    const { op, args } = receive();
    const reply = await new Promise((resolve) => {
      replyIdle = () => resolve({ dry: true });
      new Promise((handled) => handled(handlers.get(op)?.(/** @type {never} */ (args)))).then(
        (args) => resolve({ args }),
        (error) => tell("crash", { code: "exception", text: String(error), stack: String(error?.stack) }),
      );
    });
    queue(reply);
    flush();
  }
}
