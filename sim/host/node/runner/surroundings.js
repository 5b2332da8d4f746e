// Makes the process look as `node FILE` would, but with its output going to the trace.

import { builtinModules } from "node:module";
import { tell } from "./link.js";
import { job, onJob, origin } from "./scope.js";

/**
 * Gives an object a property that is made at its first use.
 * @param {object} object
 * @param {string} name
 * @param {() => unknown} make
 */
export function lazily(object, name, make) {
  const set = (/** @type {unknown} */ value) => Object.defineProperty(object, name, { value, writable: true, configurable: true });
  Object.defineProperty(object, name, { configurable: true, set, get: () => Reflect.get(set(make()), name) });
}

/**
 * Node warns at the first use of an experimental module, which is no news for the user.
 * @template T
 * @param {() => T} make
 */
export function quietly(make) {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return make();
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** @param {number} fd */
function output(fd) {
  const { Writable } = require("node:stream");
  const stream = new Writable({
    decodeStrings: false,
    write(text, _encoding, written) {
      if (!job.searches) tell("print", { ...origin(), text: String(text) });
      written();
    },
  });
  return Object.assign(stream, { fd });
}

lazily(process, "stdout", () => output(1));
lazily(process, "stderr", () => output(2));
lazily(process, "stdin", () => require("node:stream").Readable.from([]));

// node -e adds these.
for (const name of [...builtinModules, "require", "module", "exports", "__filename", "__dirname"]) {
  if (!["console", "crypto", "process"].includes(name)) Reflect.deleteProperty(globalThis, name);
}
process.execArgv = [];

onJob(() => {
  process.argv = [process.execPath, job.entry];
  if (job.dir) process.chdir(job.dir);
});
