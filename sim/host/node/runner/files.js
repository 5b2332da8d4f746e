// Leads the functions of node:fs through the overlay. Streams and FileHandles come through open.

import fs from "node:fs";
import { join } from "node:path";
import { blocked, intercept } from "./outside.js";
import { asOriginal, canonical, copy, forReading, forWriting, hide, uncopied } from "./overlay.js";

/**
 * A Redirect changes the arguments of a call in place, and may return what is to be done with its result.
 * @typedef {(values: any[]) => void | ((result: any) => unknown)} Redirect
 */

const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC } = fs.constants;

/** @type {(follows?: boolean) => Redirect} */
const reads = (follows) => (values) => void (values[0] = forReading(values[0], follows));

/** @type {Redirect} */
const writes = (values) => void (values[0] = forWriting(canonical(values[0])));

/** @type {(flags: unknown) => Redirect} */
const opens = (flags) =>
  (typeof flags === "string" ? /[wa+]/.test(flags) : Number(flags) & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) ? writes : reads();

/** @param {unknown} result */
const originalName = (result) => (typeof result === "string" ? asOriginal(result) : result);

/** @type {Redirect} */
function removes(values) {
  const path = canonical(values[0], false);
  values[0] = fs.existsSync(path) ? forWriting(path) : copy(path);
  for (const name of uncopied(path).slice(0, 1)) copy(join(path, name)); // so that a full folder is not empty
  return () => hide(path);
}

/** @type {Redirect} */
function copies(values) {
  const [from, to] = [canonical(values[0]), canonical(values[1])];
  [values[0], values[1]] = [forReading(from) === from ? values[0] : copy(from, true), forWriting(to)];
}

/** @type {Record<string, Redirect>} */
const redirects = {
  ...Object.fromEntries(["access", "stat", "statfs", "openAsBlob", "watch"].map((name) => [name, reads()])),
  ...Object.fromEntries(["lstat", "readlink"].map((name) => [name, reads(false)])),
  ...Object.fromEntries("writeFile appendFile truncate chmod chown utimes lchmod lchown lutimes".split(" ").map((name) => [name, writes])),
  ...Object.fromEntries(["rm", "rmdir", "unlink"].map((name) => [name, removes])),
  ...Object.fromEntries(["copyFile", "cp"].map((name) => [name, copies])),
  exists: reads(),
  open: (values) => opens(values[1])(values),
  readFile: (values) => opens(values[1]?.flag)(values),
  realpath: (values) => (reads()(values), originalName),
  mkdir(values) {
    values[0] = (fs.existsSync(values[0]) ? copy : forWriting)(canonical(values[0]));
    return originalName;
  },
  mkdtemp(values) {
    values[0] = forWriting(canonical(`${values[0]}X`)).slice(0, -1);
    return originalName;
  },
  rename(values) {
    const [from, to] = [canonical(values[0], false), canonical(values[1], false)];
    [values[0], values[1]] = [forWriting(from, true), forWriting(to, true)];
    return () => hide(from);
  },
  link(values) {
    copy(canonical(values[0])); // a link to the original would write through to it
    copies(values);
  },
  symlink(values) {
    throw blocked("write", `the symbolic link ${values[1]}`);
  },
  readdir(values) {
    const [given, options] = [values[0], typeof values[1] === "function" ? undefined : values[1]];
    if ((values[0] = forReading(given)) === given) return;
    const name = (/** @type {any} */ entry) => String(entry.name ?? entry);
    return (entries) =>
      [...entries.map(withOriginalPaths), ...uncopied(canonical(given), options)].sort((a, b) => (name(a) < name(b) ? -1 : 1));
  },
  opendir(values) {
    if (forReading(values[0]) === values[0]) return;
    const path = canonical(values[0]);
    for (const entry of uncopied(path, { withFileTypes: true })) if (!entry.isSymbolicLink()) copy(join(path, entry.name));
    values[0] = copy(path);
  },
};

/** @param {any} object an error, or an entry of a folder */
function withOriginalPaths(object) {
  for (const name of ["message", "stack", "path", "dest", "parentPath"]) {
    if (Object.hasOwn(Object(object), name) && typeof object[name] === "string") object[name] = asOriginal(object[name]);
  }
  return object;
}

/** Node's functions call each other, and only the outermost call is redirected. */
let redirecting = false;

/**
 * @param {Redirect} redirect
 * @param {"sync" | "callback" | "promise"} style
 * @returns {Parameters<typeof intercept>[2]}
 */
const through = (redirect, style) => (method, self, values) => {
  const isPath = typeof values[0] === "string" || values[0] instanceof URL || Buffer.isBuffer(values[0]);
  if (!isPath || redirecting) return Reflect.apply(method, self, values);
  const callback = style === "callback" && values.at(-1);
  try {
    const after = redirect(values) ?? ((/** @type {unknown} */ result) => result);
    if (typeof callback === "function") {
      values[values.length - 1] = (/** @type {unknown} */ error, /** @type {unknown[]} */ ...results) =>
        error ? callback(withOriginalPaths(error)) : callback(error, ...[after(results[0])].slice(0, results.length));
    }
    redirecting = true;
    const result = Reflect.apply(method, self, values);
    redirecting = false;
    if (style === "promise") return result.then(after, (/** @type {unknown} */ error) => Promise.reject(withOriginalPaths(error)));
    return style === "sync" ? after(result) : result;
  } catch (error) {
    if (style === "promise") return Promise.reject(withOriginalPaths(error));
    if (typeof callback !== "function") throw withOriginalPaths(error);
    process.nextTick(callback, withOriginalPaths(error));
  } finally {
    redirecting = false;
  }
};

export function redirectFiles() {
  intercept(process, "loadEnvFile", () => {}); // it reads the file without fs
  intercept(fs.realpathSync, "native", through(redirects.realpath, "sync"));
  intercept(fs.realpath, "native", through(redirects.realpath, "callback"));
  for (const [name, redirect] of Object.entries(redirects)) {
    intercept(fs, `${name}Sync`, through(redirect, "sync"));
    intercept(fs, name, through(redirect, name === "watch" ? "sync" : "callback"));
    intercept(fs.promises, name, through(redirect, name === "watch" ? "sync" : "promise"));
  }
  // The permission model refuses these for any file. A copy has no use for them, and the original must not get them.
  for (const name of ["fsync", "fdatasync", "futimes", "fchmod", "fchown"]) {
    intercept(fs, `${name}Sync`, () => {});
    intercept(fs, name, (_method, _self, values) => process.nextTick(values.at(-1), null));
  }
}
