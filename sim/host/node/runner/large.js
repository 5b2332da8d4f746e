// Decides which packages are large enough to stay loaded from one job to the next. It goes by
// their files and not by time, so that it decides the same on every machine.

import { readFileSync, statSync } from "node:fs";

/** A file weighs its bytes, and this for the work of finding and reading it. */
const fileWeight = 4 << 10;
/** A large package has this weight by itself, and the second with all that it imports. */
const [leastOwn, leastInAll] = [24 << 10, 64 << 10];

/** These keep the program's data, or a registry of what it has defined, so they never stay. */
const stateful = /node_modules[\\/][^\\/]*([\\/][^\\/]*)?(mock|fake|-mem\b|memfs|in-?memory|pglite|alasql|loki|nock|msw|mongoose|firebase|prom-client)[^\\/]*[\\/]$/;

/** The folders of the large packages, and of all that they import. @type {Set<string>} */
export const large = new Set();

/** @param {string} path */
export const packageOf = (path) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+[\\/]/.exec(path)?.[0] ?? path;

/** @type {<T>(first: T, next: (from: T) => Iterable<T>) => Set<T>} */
export function reach(first, next) {
  const found = new Set([first]);
  for (const from of found) for (const to of next(from)) found.add(to);
  return found;
}

/**
 * Whether one of the files seems to set a property, a variable or a listener of this name.
 * @param {string[]} paths
 * @param {string | symbol} key
 */
export function isSetIn(paths, key) {
  const name = String(typeof key === "symbol" ? key.description : key).replace(/\W/g, "\\$&");
  const setting = RegExp(`\\.${name}\\s*(\\?\\?|\\|\\|)?=[^=]|["'\`]${name}["'\`]`);
  return paths.some((path) => setting.test(readFileSync(path, "utf8")));
}

/**
 * Returns the packages that may stay, of those that a file has loaded.
 * @param {string} entry
 * @param {(path: string) => string[]} importsOf
 */
export function largeAmong(entry, importsOf) {
  /** @type {Map<string, {weight: number, uses: Set<string>}>} */
  const packages = new Map();
  for (const path of reach(entry, importsOf)) {
    const own = packages.get(packageOf(path)) ?? { weight: 0, uses: new Set() };
    own.weight += fileWeight + (statSync(path, { throwIfNoEntry: false })?.size ?? 0);
    for (const imported of importsOf(path)) own.uses.add(packageOf(imported));
    packages.set(packageOf(path), own);
  }
  /** @type {Set<string>} */
  const staying = new Set();
  for (const [folder, { weight }] of packages) {
    if (staying.has(folder) || (weight < leastOwn && !large.has(folder))) continue;
    const all = [...reach(folder, (from) => packages.get(from)?.uses ?? [])];
    const isLarge = large.has(folder) || all.reduce((sum, one) => sum + (packages.get(one)?.weight ?? 0), 0) >= leastInAll;
    if (isLarge && all.every((one) => one.includes("node_modules") && !stateful.test(one))) all.forEach((one) => staying.add(one));
  }
  return staying;
}
