// Copy-on-write for a sealed job. The scratch folder holds a copy of each path that was changed,
// and a list of those that were removed. Both outlast a kill, and end with the schedule.

import fs from "node:fs";
import { devNull, tmpdir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { ask } from "./link.js";
import { noteBlocked } from "./outside.js";
import { job, onJob } from "./scope.js";

/** @typedef {string | Buffer | URL} Path */

const real = { ...fs };
const realpath = fs.realpathSync.native;

/** The folder of copies, and the file that lists what was removed. */
let [copies, removals] = ["", ""];
/** @type {Set<string>} */
let removed = new Set();
let hasChanges = false;

onJob(() => {
  if (!job.scratch) return;
  [copies, removals] = [join(job.scratch, ".reentry-copies"), join(job.scratch, ".reentry-removed")];
  hasChanges = real.existsSync(copies);
  removed = new Set(hasChanges && real.existsSync(removals) ? real.readFileSync(removals, "utf8").split("\0") : []);
});

/** @type {(path: string, folder: string) => boolean} */
const isIn = (path, folder) => path === folder || path.startsWith(folder + sep);

/** @param {string} path */
const copyOf = (path) => (isIn(path, job.scratch) ? path : join(copies, path.replace(/^(\w):/, "$1")));

/**
 * File names ignore case on Windows and macOS.
 * @param {string} path
 */
const folded = (path) => (["win32", "darwin"].includes(process.platform) ? path.toLowerCase() : path);

/** @type {(path: string) => boolean} */
const isRemoved = (path) => removed.has(folded(path)) || (path !== dirname(path) && isRemoved(dirname(path)));

/** @param {string} path */
const current = (path) => (isRemoved(path) || real.existsSync(copyOf(path)) ? copyOf(path) : path);

/**
 * Gives each file one name, by following links.
 * @param {Path} given
 * @param {boolean} follows whether a link at the end is followed too
 * @returns {string}
 */
export function canonical(given, follows = true) {
  if (given === devNull) return join(job.scratch, ".reentry-null"); // on Windows it is in no folder
  const path = resolve(given instanceof URL ? fileURLToPath(given) : String(given));
  if (path === dirname(path)) return path;
  const named = join(canonical(dirname(path)), basename(path));
  try {
    return follows && current(named) === named ? realpath(named) : named;
  } catch {
    return named; // it does not exist yet
  }
}

/**
 * Such a file has real keys, so a sealed job finds it empty.
 * @param {Path} path
 */
const isDotenv = (path) => /[\\/]\.env[.-][^\\/]*$|\.env$/i.test(`/${path}`) && real.existsSync(path) && real.statSync(path).isFile();

/**
 * Where a path is read from.
 * @param {Path} given
 */
export function forReading(given, follows = true) {
  const path = hasChanges ? canonical(given, follows) : undefined;
  const found = path === undefined || current(path) === path ? given : current(path);
  return isDotenv(found) ? devNull : found;
}

/**
 * The entries of a folder that are not among its copies, and not removed.
 * @param {string} path
 * @param {any} [options] as readdir takes them
 * @returns {any[]}
 */
export function uncopied(path, options) {
  if (isRemoved(path) || !real.existsSync(path) || !real.statSync(path).isDirectory() || current(path) === path) return [];
  return real.readdirSync(path, options).filter((/** @type {any} */ entry) => {
    const inner = entry.name ? join(entry.parentPath ?? entry.path ?? path, String(entry.name)) : join(path, String(entry));
    return current(inner) === inner;
  });
}

/**
 * Copies what there is of a path, after its folders.
 * @param {string} path
 * @param {boolean} [deep] whether all that is in a folder is copied too
 */
export function copy(path, deep) {
  if (isIn(path, job.scratch)) return path;
  const to = copyOf(path);
  hasChanges = true;
  if (path === dirname(path)) real.mkdirSync(to, { recursive: true });
  if (!real.existsSync(dirname(to))) copy(dirname(path));
  if (current(path) === path && real.existsSync(path)) {
    const stats = real.statSync(path);
    if (stats.isDirectory() && !real.lstatSync(path).isSymbolicLink()) real.mkdirSync(to);
    else if (stats.isFile() && !isDotenv(path)) real.copyFileSync(path, to, fs.constants.COPYFILE_FICLONE);
    else real.writeFileSync(to, ""); // also a device, a pipe or a link to a folder
  }
  if (deep && real.existsSync(to) && real.statSync(to).isDirectory()) {
    for (const name of [...uncopied(path), ...real.readdirSync(to)]) copy(join(path, name), true);
  }
  return to;
}

/**
 * Where a path is written to. The write is recorded, unless it is to a temporary file.
 * @param {string} path
 * @param {boolean} [deep]
 */
export function forWriting(path, deep) {
  const isProjects = isIn(path, canonical(job.dir)) || isIn(path, dirname(job.entry));
  if (isIn(path, job.scratch) || (!isProjects && isIn(path, canonical(tmpdir())))) ask("alive");
  else noteBlocked("write", path);
  return copy(path, deep);
}

/**
 * Hides the original of a path, and all below it.
 * @param {string} path
 */
export function hide(path) {
  if (isIn(path, job.scratch)) return;
  removed.add(folded(path));
  real.appendFileSync(removals, `${folded(path)}\0`);
}

/**
 * Puts the paths that the program knows in place of those of their copies.
 * @param {string} text
 */
export const asOriginal = (text) => (sep === "/" ? text.replaceAll(copies, "") : text.replaceAll(copies + sep, "\0").replace(/\0(\w)/g, "$1:"));
