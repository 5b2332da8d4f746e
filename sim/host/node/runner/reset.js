// Makes the process look new to its next job. Where that cannot be done, Go starts another.

import { AsyncLocalStorage } from "node:async_hooks";
import { syncBuiltinESMExports } from "node:module";
import { clearTimers } from "./clock.js";
import { large } from "./large.js";
import { handle, loopTurned } from "./link.js";
import { intercept } from "./outside.js";
import { forgetPackages } from "./packages.js";
import { endJob, job, storage } from "./scope.js";

// A job may have replaced any of these.
const { ownKeys, getOwnPropertyDescriptor, defineProperty, deleteProperty, set, isExtensible } = Reflect;
const { is } = Object;

const patchedModules = "child_process crypto dns events fs fs/promises http https module net os path timers timers/promises tls url util";

/** @typedef {Map<string | symbol, PropertyDescriptor>} Properties */

/** @typedef {{ objects: Map<object, Properties>, env: NodeJS.ProcessEnv, listeners: [any, any][] }} State */

/** @type {State & { code: string, files: Set<string> } | undefined} */
let before;

/** Each that is in use slows every promise down. @type {Set<AsyncLocalStorage<unknown>>} */
const storages = new Set();

/** @returns {[any, any][]} */
const listeners = () => process.eventNames().flatMap((name) => process.listeners(Object(name).valueOf()).map((listener) => Object([name, listener])));

/**
 * Whether a property is the state of Node or of the SDK, which both stay.
 * @param {object} object
 * @param {string | symbol} key
 */
const isNotOurs = (object, key) =>
  typeof key === "symbol" ? Boolean(key.description?.startsWith("inngest")) : object === process && key.startsWith("_events");

/** The global object, the built-ins and their prototypes, and the modules that programs patch. */
function sharedObjects() {
  void Response; // Node adds globals as it loads fetch
  const globals = ownKeys(globalThis).map((key) => getOwnPropertyDescriptor(globalThis, key)?.value);
  const modules = patchedModules.split(" ").map((name) => require(`node:${name}`));
  const all = [globalThis, process, Buffer, performance, ...globals, ...modules].flatMap((value) => [value, value?.prototype]);
  return [...new Set(all)].filter((value) => Object(value) === value && isExtensible(value));
}

/** @type {(object: object) => Properties} */
const propertiesOf = (object) => new Map(ownKeys(object).map((key) => [key, Object(getOwnPropertyDescriptor(object, key))]));

/** @type {(objects: Iterable<object>) => State} */
const stateOf = (objects) => ({
  objects: new Map([...objects].map((object) => [object, propertiesOf(object)])),
  env: { ...process.env },
  listeners: listeners(),
});

/** @type {(now?: PropertyDescriptor, was?: PropertyDescriptor) => boolean} */
const isSame = (now, was) => Boolean(now && was && is(now.value, was.value) && now.get === was.get && now.writable === was.writable);

/** Notes the state to go back to, just before the program's code first runs. */
export function rememberState() {
  if (!job.stays || before?.code === job.code) return;
  for (const name of before ? [] : ["run", "enterWith"]) {
    intercept(AsyncLocalStorage.prototype, name, (method, self, values) => (storages.add(self), Reflect.apply(method, self, values)));
  }
  before = { ...stateOf(sharedObjects()), code: job.code, files: new Set(Object.keys(require.cache)) };
}

export const lastingFiles = () => before?.files ?? new Set();

/** Returns a function that lists the changes made from now on. Each has the name that changed, and a way to make it outlast every reset. */
export function watchChanges() {
  const lasting = /** @type {State} */ (before);
  const was = stateOf(lasting.objects.keys());
  return () => {
    const now = stateOf(lasting.objects.keys());
    /** @type {[string | symbol, () => unknown][]} */
    const changes = [];
    for (const [object, properties] of now.objects) {
      for (const [key, property] of properties) {
        const old = was.objects.get(object)?.get(key);
        if (!isSame(property, old) && !isNotOurs(object, key)) changes.push([key, () => lasting.objects.get(object)?.set(key, property)]);
      }
    }
    for (const [name, value] of Object.entries(now.env)) if (value !== was.env[name]) changes.push([name, () => (lasting.env[name] = value)]);
    for (const added of now.listeners) {
      if (!was.listeners.some(([name, listener]) => name === added[0] && listener === added[1])) changes.push([added[0], () => lasting.listeners.push(added)]);
    }
    return changes;
  };
}

/**
 * Puts an object's properties back, and reports whether it could.
 * @param {object} object
 * @param {Properties} properties
 */
function restore(object, properties) {
  let restored = isExtensible(object);
  for (const key of ownKeys(object)) {
    if (!properties.has(key) && !isNotOurs(object, key)) restored &&= deleteProperty(object, key) || set(object, key, undefined);
  }
  properties.forEach((was, key) => {
    if (!isSame(getOwnPropertyDescriptor(object, key), was) && !isNotOurs(object, key)) restored &&= defineProperty(object, key, was);
  });
  return restored;
}

/** Lets the input and output of the last job end, and reports whether it did. */
async function drained() {
  const mostTurns = 200;
  for (let turn = 0; turn < mostTurns; turn++) {
    clearTimers();
    await loopTurned();
    if (process.getActiveResourcesInfo().every((kind) => kind === "Immediate")) return true;
  }
  return false;
}

let [firstSize, largeCount] = [0, 0];

/** Node does not free every module of vm, so a process that loads packages again and again must end before the memory limit. */
function hasGrown() {
  const [mostGrowth, mostSize] = [320 << 20, 640 << 20];
  const size = process.memoryUsage.rss();
  if (!firstSize || largeCount !== large.size) [firstSize, largeCount] = [size, large.size];
  return size > Math.min(firstSize + mostGrowth, mostSize);
}

handle("reset", async () => {
  endJob();
  if (!before) return true;
  const { objects, env, files } = before;
  if (hasGrown() || !(await drained())) return false;
  clearTimers();
  if (![...objects].every(([object, properties]) => restore(object, properties))) return false;
  syncBuiltinESMExports();
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (process.env[name] !== value) process.env[name] = value;
  process.exitCode = undefined;
  for (const [name, listener] of listeners()) process.off(name, listener);
  for (const [name, listener] of before.listeners) process.on(name, listener);
  for (const used of storages) if (used !== storage) used.disable();
  storages.clear();
  return forgetPackages(files);
});
