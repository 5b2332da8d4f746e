// Evaluates the user's bundle, from scratch for each job.

import { createRequire } from "node:module";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import vm from "node:vm";
import { compileWithProbes, installProbes } from "../../../mock/script/probes.js";
import { suspendedIn } from "./awaits.js";
import { crash } from "./endings.js";
import { connected } from "./inngest-serve.js";
import { endWhenDry, handle, loopTurned, tell } from "./link.js";
import { dropLarge, importing, requiring } from "./keeping.js";
import { keepPackage } from "./packages.js";
import { rememberState } from "./reset.js";
import { job, onJob, scope, within } from "./scope.js";
import { lazily, quietly } from "./surroundings.js";

export const programName = "reentry:program";

/** @type {{ exports: Record<string, unknown>, workflow?: Function }} */
export const program = { exports: {} };

// The bundle of a plain workflow ends by calling this.
Reflect.set(globalThis, Symbol.for("reentry.workflow"), (/** @type {Function} */ workflow) => (program.workflow = workflow));

/**
 * Loads a module of Inngest's SDK, which stays loaded between jobs.
 * @param {string} path
 * @param {boolean} required whether the program loads it with require instead of import
 * @returns {Promise<Record<string, unknown>>}
 */
export async function loadPackage(path, required) {
  keepPackage(path);
  return required ? require(path) : nativeImport(pathToFileURL(path).href);
}

/**
 * Wraps a package in a vm module that the bundle can import. A CommonJS package exposes
 * all of its named exports and its own default export, as it does in TypeScript.
 * @param {string} specifier
 */
async function linked(specifier) {
  const loaded = await importing(specifier);
  // Next.js has its own React, with a function that version 18 lacks.
  /** @type {Record<string, unknown>} */
  const namespace = specifier.endsWith("/node_modules/react/index.js") ? { cache: (/** @type {Function} */ work) => work, ...loaded } : loaded;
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

onJob(() => Object.assign(program, { exports: {}, workflow: undefined }));

/** @type {<T>(compile: (code: string) => T) => T} */
const compileJob = (compile) => (job.searches ? compileWithProbes(job.code, compile) : compile(job.code));

async function evaluateModule() {
  const { entry } = job;
  // For the CommonJS files in the bundle, and TypeScript that is compiled to that.
  for (const [name, value] of Object.entries({ require: requiring(createRequire(entry)), __filename: entry, __dirname: dirname(entry) })) {
    if (job.code.includes(name)) lazily(globalThis, name, () => value);
  }
  /** @type {vm.SourceTextModuleOptions} */
  const options = {
    identifier: programName,
    importModuleDynamically: linked,
    initializeImportMeta: (meta) => Object.assign(meta, { url: pathToFileURL(entry).href, filename: entry, dirname: dirname(entry) }),
  };
  const module = compileJob((code) => quietly(() => new vm.SourceTextModule(code, options)));
  await module.link(linked);
  await module.evaluate();
  program.exports = { ...module.namespace };
}

async function evaluateCommonJS() {
  const module = { exports: {}, filename: job.entry };
  const variables = {
    exports: module.exports,
    require: requiring(Object.assign(createRequire(job.entry), { main: module })),
    module,
    __filename: job.entry,
    __dirname: dirname(job.entry),
  };
  const body = compileJob((code) => vm.compileFunction(code, Object.keys(variables), { filename: programName, importModuleDynamically: linked }));
  // Outside any microtask, as Node does it, so that process.nextTick callbacks run before promise callbacks.
  await new Promise((resolve, reject) =>
    setImmediate(() => {
      try {
        resolve(void body.apply(module.exports, Object.values(variables)));
      } catch (thrown) {
        reject(thrown);
      }
    }),
  );
  program.exports = { ...module.exports, default: module.exports };
}

function evaluate() {
  rememberState();
  if (job.searches) installProbes();
  const attempt = () => within(scope(), job.isModule ? evaluateModule : evaluateCommonJS);
  // A package that stayed may refuse to have something defined twice.
  return job.stays ? attempt().catch((thrown) => (dropLarge() ? attempt() : Promise.reject(thrown))) : attempt();
}

handle("load", () => Promise.race([connected(), evaluate()]).then(loopTurned, (thrown) => crash("exception", thrown)));

handle("script", () => {
  let evaluated = false;
  let dry = false;
  endWhenDry();
  process.on("beforeExit", () => (dry = true));
  process.on("exit", () => dry && (evaluated ? tell("pending", suspendedIn(0)) : tell("unsettled")));
  evaluate()
    .finally(() => (evaluated = true))
    .catch((thrown) => process.emit("uncaughtException", thrown));
  return new Promise(() => {});
});
