// In a process that takes many jobs, each job gets its own instance of every package, so that
// their state ends with it. Inngest's SDK and large packages stay, since loading them takes longer
// than most jobs. Node never forgets an ES module, so those are loaded here, in vm.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { types } from "node:util";
import vm from "node:vm";
import { large, packageOf } from "./large.js";
import { job } from "./scope.js";
import { quietly } from "./surroundings.js";

/** The folders of the SDK, which Node itself loads. @type {Set<string>} */
const kept = new Set();
/** The ES modules, by URL. @type {Map<string, Promise<vm.Module>>} */
const modules = new Map();
/** Those of them that this job has added. @type {Set<string>} */
const passing = new Set();
/** The files that each ES module imports. @type {Map<string, Set<string>>} */
const imports = new Map();
/** Settles once the imports so far are linked: vm cannot link two graphs that overlap at once. @type {Promise<unknown>} */
let linking = Promise.resolve();

/** @param {string} path of one of its files */
export function keepPackage(path) {
  kept.add(packageOf(path));
}

/** @param {string} path */
export const isKept = (path) =>
  path.endsWith(".node") || path.includes(`${sep}node_modules${sep}inngest${sep}`) || [...kept].some((folder) => path.startsWith(folder));

/** @type {(path: string) => boolean} */
const stays = (path) => large.has(packageOf(path)) || isKept(path);

/** @type {(path: string) => string[]} */
export const importsOf = (path) =>
  [...(imports.get(path) ?? require.cache[path]?.children.map((child) => child.filename) ?? [])].filter((one) => one && !isKept(one));

/**
 * Drops the packages that a job has loaded, and reports whether it could drop all.
 * @param {Set<string>} earlier the files that are known to stay, to which it adds
 */
export function forgetPackages(earlier) {
  for (const url of passing) if (!url.startsWith("file:") || !stays(fileURLToPath(url))) modules.delete(url);
  passing.clear();
  linking = Promise.resolve();
  const added = Object.keys(require.cache).filter((path) => !earlier.has(path) && !(stays(path) && earlier.add(path)));
  const requiredESM = added.some((path) => types.isModuleNamespaceObject(require.cache[path]?.exports));
  for (const path of added) delete require.cache[path];
  return !requiredESM;
}

/**
 * Drops the large packages too.
 * @param {Set<string>} earlier as for forgetPackages
 */
export function forgetLargePackages(earlier) {
  for (const path of Object.keys(require.cache).filter((path) => large.has(packageOf(path)))) {
    delete require.cache[path];
    earlier.delete(path);
  }
  large.clear();
  modules.clear();
}

/** @type {((specifier: string, parent: string) => string) | undefined} */
let resolver;

/** @type {(specifier: string, parent: string) => Promise<string>} */
export async function resolveImport(specifier, parent) {
  resolver ??= Object(await nativeImport("data:text/javascript,export default import.meta.resolve")).default;
  return remembered(`${specifier} from ${parent}`, () => resolver?.(specifier, parent));
}

/** What is known of the packages' files, which do not change between jobs. */
const facts = new Map();

/** @type {(key: string, find: () => unknown) => any} */
function remembered(key, find) {
  if (!facts.has(key)) facts.set(key, find());
  return facts.get(key);
}

/** @type {(folder: string) => boolean} */
const holdsModules = (folder) =>
  remembered(`type of ${folder}`, () => {
    const manifest = join(folder, "package.json");
    if (existsSync(manifest)) return createRequire(manifest)(manifest).type === "module";
    return !folder.endsWith("node_modules") && folder !== dirname(folder) && holdsModules(dirname(folder));
  });

/** @param {string} url */
const isNodes = (url) => !url.startsWith("file:") || isKept(fileURLToPath(url));

/**
 * @param {string} url
 * @returns {Promise<vm.Module>}
 */
async function create(url) {
  if (isNodes(url)) return exporting(await nativeImport(url, url.endsWith(".json")));
  const path = fileURLToPath(url);
  if (!path.endsWith(".mjs") && !(path.endsWith(".js") && holdsModules(dirname(path)))) {
    const exports = createRequire(path)(path);
    return exporting(types.isModuleNamespaceObject(exports) ? exports : { ...valuesOf(exports), default: exports });
  }
  imports.set(path, new Set());
  const resolve = (/** @type {string} */ specifier) => resolver?.(specifier, url);
  /** @type {vm.SourceTextModuleOptions} */
  const options = {
    identifier: url,
    initializeImportMeta: (meta) => Object.assign(meta, { url, filename: path, dirname: dirname(path), resolve }),
    importModuleDynamically: async (specifier) => evaluated(await resolveImport(specifier, url)),
  };
  const source = remembered(`text of ${path}`, () => readFileSync(path, "utf8"));
  return quietly(() => new vm.SourceTextModule(source, options));
}

/**
 * The named exports of a CommonJS module. As in Node, a getter that throws gives undefined.
 * @param {any} exports
 */
function valuesOf(exports) {
  const read = (/** @type {string} */ name) => {
    try {
      return exports[name];
    } catch {
      return undefined;
    }
  };
  return Object.fromEntries(Object.getOwnPropertyNames(Object(exports)).map((name) => [name, read(name)]));
}

/** @param {Record<string, unknown>} values */
function exporting(values) {
  const names = Object.keys(values);
  /** @type {vm.SyntheticModule} */
  const module = quietly(() => new vm.SyntheticModule(names, () => names.forEach((name) => module.setExport(name, values[name]))));
  return module;
}

/** @type {(specifier: string, parent: string) => Promise<vm.Module>} */
async function moduleAt(specifier, parent) {
  const url = await resolveImport(specifier, parent);
  if (url.startsWith("file:")) imports.get(fileURLToPath(parent))?.add(fileURLToPath(url));
  const module = modules.get(url) ?? (passing.add(url), create(url));
  modules.set(url, module);
  return module;
}

/** @param {string} url */
async function evaluated(url) {
  const linked = linking.then(async () => {
    const module = await moduleAt(url, pathToFileURL(job.entry).href);
    if (module.status === "unlinked") await module.link((specifier, parent) => moduleAt(specifier, parent.identifier));
    return module;
  });
  linking = linked.catch(() => {}); // its importer gets the error
  const module = await linked;
  await module.evaluate();
  return module;
}

/**
 * @param {string} url
 * @returns {Promise<Record<string, unknown>>}
 */
export async function importPackage(url) {
  return job.stays && !isNodes(url) ? Object((await evaluated(url)).namespace) : nativeImport(url, url.endsWith(".json"));
}
