// Loads the packages that the program asks for. In a process that takes many jobs, the
// large ones stay loaded, and so does what they change in the process as they load.

import { isBuiltin } from "node:module";
import { fileURLToPath } from "node:url";
import { isSetIn, large, largeAmong, packageOf, reach } from "./large.js";
import { forgetLargePackages, importPackage, importsOf, isKept } from "./packages.js";
import { lastingFiles, watchChanges } from "./reset.js";
import { job, onJob } from "./scope.js";

/** The files that have been weighed. @type {Set<string>} */
const weighed = new Set();
/** Settles once the imports so far have been weighed, so that each change has one cause. @type {Promise<unknown>} */
let weighing = Promise.resolve();
let keeps = true;
/** This job got packages from an earlier one. */
let inherited = false;

onJob(() => {
  inherited = large.size > 0;
  weighing = Promise.resolve();
});

/** @param {string} path */
const isNew = (path) => job.stays && keeps && !weighed.has(path) && !isKept(path);

/**
 * Returns a function to call once a file has loaded.
 * @param {string} path
 */
function weigh(path) {
  const changesSince = watchChanges();
  return () => {
    const [staying, changes] = [largeAmong(path, importsOf), changesSince()];
    weighed.add(path);
    for (const folder of staying) large.add(folder);
    if (staying.size === 0 || changes.length === 0) return;
    // A small package may have loaded the large ones, and its own changes are state that ends with the job.
    const small = [...reach(path, importsOf)].filter((file) => !staying.has(packageOf(file)));
    for (const [key, makeLasting] of changes) if (!isSetIn(small, key)) makeLasting();
  };
}

/** @param {string} url */
export function importing(url) {
  if (!url.startsWith("file:") || !isNew(fileURLToPath(url))) return weighing.then(() => importPackage(url));
  const imported = weighing.then(async () => {
    const loaded = weigh(fileURLToPath(url));
    const namespace = await importPackage(url);
    loaded();
    return namespace;
  });
  weighing = imported.catch(() => {}); // its importer gets the error
  return imported;
}

/** @param {NodeJS.Require} require */
export function requiring(require) {
  /** @type {ProxyHandler<NodeJS.Require>} */
  const weighs = {
    apply(_, __, [specifier]) {
      const path = isBuiltin(specifier) ? "" : require.resolve(specifier);
      const loaded = path.includes("node_modules") && isNew(path) ? weigh(path) : undefined;
      const exports = require(specifier);
      loaded?.();
      return exports;
    },
  };
  return job.stays ? new Proxy(require, weighs) : require;
}

/** Drops the large packages, and keeps none from now on. It reports false if none came from an earlier job. */
export function dropLarge() {
  if (!inherited) return false;
  forgetLargePackages(lastingFiles());
  keeps = inherited = false;
  return true;
}
