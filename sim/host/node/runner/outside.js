// Tells Go what the program does outside its process, and what it is kept from doing.

import { reach } from "../../../mock/script/search.js";
import { ask } from "./link.js";
import { job, origin, scope, stackHere } from "./scope.js";

/** @typedef {ReturnType<typeof origin>} Origin */

/** The nearest positions in the program, which tell one call from another. This is much quicker than formatting a stack. */
function positionsHere() {
  const { prepareStackTrace } = Error;
  Error.prepareStackTrace = (_, frames) => {
    const inProgram = frames.filter((frame) => frame.getFileName() === "reentry:program");
    return inProgram.slice(0, 3).map((frame) => frame.getPosition()).join();
  };
  const positions = stackHere(16);
  Error.prepareStackTrace = prepareStackTrace;
  return positions;
}

/** The stack is deep enough to reach the user's code from inside a package. A search for mock values needs less. */
export const caller = () => (job.searches ? { ...scope(), stack: positionsHere() } : origin(100));

/**
 * @param {string} text
 * @param {unknown} key
 * @param {Origin} from
 */
export function effect(text, key, from = caller(), call = "write") {
  if (!job.searches) ask("effect", { ...from, text, key: String(key ?? ""), call });
  else reach("write", from.stack);
}

/**
 * @param {"connection" | "program" | "write"} state
 * @param {string} target
 */
export function noteBlocked(state, target) {
  ask("blocked", { ...caller(), state, text: target });
}

/**
 * Records something that a sealed job may not do, and returns the error to fail with.
 * @param {Parameters<typeof noteBlocked>[0]} state
 * @param {string} target
 */
export function blocked(state, target) {
  noteBlocked(state, target);
  const [message, code] = {
    connection: [`verify opens no connection without --allow-local, so it blocked ${target}`, "ECONNREFUSED"],
    program: [`verify starts and signals no program without --allow-local, so it blocked ${target}`, "EPERM"],
    write: [`verify changes no file without --allow-local, so it blocked ${target}`, "EPERM"],
  }[state];
  return Object.assign(new Error(message), { code });
}

/**
 * Puts a function in front of a method, if this version of Node has it.
 * @param {object} object
 * @param {string} name
 * @param {(method: Function, self: any, values: any[]) => unknown} apply
 */
export function intercept(object, name, apply) {
  const method = Reflect.get(object, name);
  if (typeof method === "function") Reflect.set(object, name, new Proxy(method, { apply }));
}

const watched = new WeakSet();

/**
 * Makes an effect of each event that an Inngest client sends. step.sendEvent does not use this method.
 * @param {object} prototype of the client
 */
export function watchSends(prototype) {
  if (watched.has(Reflect.get(prototype, "send"))) return; // a subclass inherits it
  intercept(prototype, "send", async (send, client, values) => {
    for (const event of [values[0] ?? []].flat()) effect(`inngest.send ${event?.name}`, event?.id);
    return Reflect.apply(send, client, values);
  });
  watched.add(Reflect.get(prototype, "send"));
}
