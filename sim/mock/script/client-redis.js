// The clients of Redis. A key is a row, whose field `value` is a string's value.

import { isPlainObject } from "./chain.js";

/** @typedef {import("./databases.js").Reading} Reading */

/** @type {(row: any, count: number) => number} */
const found = (_, count) => Math.min(count, 1);

/** @type {(name: string, args: any[]) => Reading | undefined} */
function readString(name, args) {
  const isNew = name === "setnx" || args.slice(1).some((arg) => /^nx$/i.test(arg) || arg?.nx || arg?.NX || arg?.condition === "NX");
  const data = [{ value: name.endsWith("setex") ? args[1] : args[0] }];
  const value = (/** @type {any} */ row) => row?.value ?? null;
  if (name === "get") return { wrap: value };
  if (name === "getdel") return { does: "delete", wrap: value };
  if (name === "exists") return { wrap: found };
  if (name === "del" || name === "unlink") return { does: "delete", wrap: found };
  if (/^(in|de)cr(by)?$/.test(name)) {
    const amount = Number(args[0] ?? 1) * (name.startsWith("incr") ? 1 : -1);
    return { does: "update", data: [{ value: { $add: amount } }], wrap: (row) => row?.value ?? amount };
  }
  if (!/^(set|p?setex|setnx)$/.test(name)) return undefined;
  return { does: isNew ? "insert" : "upsert", skipsConflicts: isNew, data, wrap: name === "setnx" ? found : (_, count) => (count ? "OK" : null) };
}

/** @type {(name: string, key: string, args: any[]) => Reading | undefined} */
function readCollection(name, key, [member, value]) {
  if (name === "sadd") return { resource: `${key} ${member}`, does: "insert", skipsConflicts: true, wrap: found };
  if (name === "srem") return { resource: `${key} ${member}`, does: "delete", wrap: found };
  if (name === "sismember") return { resource: `${key} ${member}`, wrap: found };
  if (name === "hsetnx") return { does: "insert", skipsConflicts: true, data: [{ [member]: value }], wrap: found };
  if (name === "hset" || name === "hmset") return { does: "upsert", data: [isPlainObject(member) ? member : { [member]: value }], wrap: found };
  if (name === "hget") return { wrap: (row) => row?.[member] ?? null };
  if (name === "hexists") return { wrap: (row) => Number(row?.[member] != null) };
  return name === "hgetall" ? { wrap: (row) => row ?? {} } : undefined;
}

/** @type {import("./databases.js").Style} */
export const redis = {
  read(_, method) {
    const name = method.name.toLowerCase();
    const [first = "", ...args] = method.args;
    const key = name.startsWith("eval") ? "" : String(first);
    const named = { name: `${name} ${key}`.trim(), answerName: `${name} ${key.replace(/[\w-]*\d[\w-]*/g, "*")}`.trim(), sent: args[0] };
    const known = readString(name, args) ?? readCollection(name, key, args);
    return known ? { ...named, resource: key, isKey: true, returns: "row", ...known } : { ...named, subject: key };
  },

  /** A pipeline queues its commands, whether or not they are chained, until `exec`. */
  call(chain, _, client) {
    if (!/^(multi|pipeline)$/.test(chain.at(-1)?.name ?? "")) return undefined;
    const connection = client.standIn(chain.slice(0, -1));
    /** @type {(() => Promise<unknown>)[]} */
    const queue = [];
    async function exec() {
      const replies = await Promise.all(queue.splice(0).map((command) => command()));
      return client.specifier === "ioredis" ? replies.map((reply) => [null, reply]) : replies;
    }
    /** @type {(name: string) => (...args: unknown[]) => unknown} */
    const queueing = (name) => (...args) => {
      queue.push(() => connection[name](...args));
      return pipeline;
    };
    /** @type {object} */
    const pipeline = new Proxy({}, { get: (_, name) => (name === "then" ? undefined : name === "exec" ? exec : queueing(String(name))) });
    return pipeline;
  },
};
