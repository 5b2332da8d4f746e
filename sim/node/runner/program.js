// Evaluates the user's bundle, afresh for each job. Packages are Node's to load, and stay.

import { createRequire } from "node:module";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import vm from "node:vm";
import { crash } from "./endings.js";
import { endWhenDry, handle, loopTurned, tell } from "./link.js";
import { job, onJob, scope, within } from "./scope.js";
import { lazily } from "./surroundings.js";

export const programName = "reentry:program";

/** @type {{ exports: Record<string, unknown>, workflow?: Function }} */
export const program = { exports: {} };

// The bundle of a plain workflow ends by calling this.
Reflect.set(globalThis, Symbol.for("reentry.workflow"), (/** @type {Function} */ workflow) => (program.workflow = workflow));

/**
 * @param {string} path
 * @param {boolean} required whether the program takes it by require, or by import
 * @returns {Promise<Record<string, unknown>>}
 */
export const loadPackage = async (path, required) => (required ? require(path) : nativeImport(pathToFileURL(path).href));

/**
 * Node warns at the first use of its modules in vm, which is no news for the user.
 * @template T
 * @param {() => T} make
 */
function quietly(make) {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return make();
  } finally {
    process.emitWarning = emitWarning;
  }
}

/**
 * Loads a package as a module of the bundle's kind. One in CommonJS gets all of its
 * names and its own default, as TypeScript gives them.
 * @param {string} specifier
 */
async function linked(specifier) {
  const namespace = await nativeImport(specifier, specifier.endsWith(".json"));
  const common = Object(namespace.default);
  const names = new Set([...Object.keys(namespace), ...Object.keys(common)]);
  const unwraps = common.__esModule && "default" in common && !/\.mjs$/.test(job.entry);
  const valueOf = (/** @type {string} */ name) => (name in namespace && !(unwraps && name === "default") ? namespace : common)[name];
  const isImported = (/** @type {string} */ name) =>
    name in namespace || !Object.getOwnPropertyDescriptor(common, name)?.get || job.code.includes(name);
  const module = quietly(
    () => new vm.SyntheticModule([...names], () => [...names].filter(isImported).forEach((name) => module.setExport(name, valueOf(name)))),
  );
  await module.link(linked);
  await module.evaluate();
  return module;
}

/** What the last job's top level found, so that what it added can be taken away. @type {Set<string> | undefined} */
let globalsBefore;
/** @type {[string, Function][]} */
let listenersAdded = [];

const listeners = () =>
  process
    .eventNames()
    .flatMap((name) =>
      process.listeners(/** @type {"exit"} */ (name)).map((listener) => /** @type {[string, Function]} */ ([name, listener])),
    );

onJob(() => {
  for (const name of Object.keys(globalThis)) if (globalsBefore?.has(name) === false) Reflect.deleteProperty(globalThis, name);
  for (const [name, listener] of listenersAdded) process.off(name, /** @type {() => void} */ (listener));
  Object.assign(program, { exports: {}, workflow: undefined });
});

/** @param {() => unknown} evaluation */
async function noting(evaluation) {
  const before = listeners().map(([, listener]) => listener);
  globalsBefore = new Set(Object.keys(globalThis));
  await evaluation();
  listenersAdded = listeners().filter(([, listener]) => !before.includes(listener));
}

async function evaluateModule() {
  const { entry } = job;
  // For the CommonJS files in the bundle, and TypeScript that is compiled to that.
  for (const [name, value] of Object.entries({ require: createRequire(entry), __filename: entry, __dirname: dirname(entry) })) {
    if (job.code.includes(name)) lazily(globalThis, name, () => value);
  }
  const module = quietly(
    () =>
      new vm.SourceTextModule(job.code, {
        identifier: programName,
        importModuleDynamically: linked,
        initializeImportMeta: (meta) => Object.assign(meta, { url: pathToFileURL(entry).href, filename: entry, dirname: dirname(entry) }),
      }),
  );
  await module.link(linked);
  await noting(() => module.evaluate());
  program.exports = { ...module.namespace };
}

async function evaluateCommonJS() {
  const module = { exports: {}, filename: job.entry };
  const variables = {
    exports: module.exports,
    require: Object.assign(createRequire(job.entry), { main: module }),
    module,
    __filename: job.entry,
    __dirname: dirname(job.entry),
  };
  const body = vm.compileFunction(job.code, Object.keys(variables), { filename: programName, importModuleDynamically: linked });
  // Outside any microtask, as Node does it, so that ticks come before promises.
  await noting(
    () =>
      new Promise((resolve, reject) =>
        setImmediate(() => {
          try {
            resolve(void body.apply(module.exports, Object.values(variables)));
          } catch (thrown) {
            reject(thrown);
          }
        }),
      ),
  );
  program.exports = { ...module.exports, default: module.exports };
}

const evaluate = () => within(scope(), job.isModule ? evaluateModule : evaluateCommonJS);

handle("load", () => evaluate().then(loopTurned, (thrown) => crash("exception", thrown)));

handle("script", () => {
  let evaluated = false;
  let dry = false;
  endWhenDry();
  process.on("beforeExit", () => (dry = true));
  process.on("exit", () => dry && !evaluated && tell("unsettled"));
  evaluate()
    .finally(() => (evaluated = true))
    .catch((thrown) => process.emit("uncaughtException", thrown));
  return new Promise(() => {});
});
