// A sealed job starts no program or worker, signals no other process, and loads no native code.
// A process has only sealed jobs, or none.

import { createRequire, isBuiltin, syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { crash } from "./endings.js";
import { redirectFiles } from "./files.js";
import { handle } from "./link.js";
import { blocked, intercept } from "./outside.js";
import { resolveImport } from "./packages.js";
import { job, onJob } from "./scope.js";
import { quietly } from "./surroundings.js";

// Node's warning that its permission model is experimental is already on its way.
if (process.permission) {
  const listeners = process.listeners("warning");
  process.removeAllListeners("warning");
  process.nextTick(() => listeners.forEach((listener) => process.on("warning", listener)));
}

/**
 * Has a function or a class fail.
 * @param {object} object
 * @param {string} name
 * @param {Parameters<typeof blocked>[0]} state
 * @param {(...values: any[]) => string} describe
 */
function refuse(object, name, state, describe) {
  const fail = (/** @type {unknown[]} */ values) => {
    throw blocked(state, describe(...values));
  };
  const original = Reflect.get(object, name);
  if (!original) return; // this version of Node lacks it
  Reflect.set(object, name, new Proxy(original, { apply: (_, _self, values) => fail(values), construct: (_, values) => fail(values) }));
}

function seal() {
  const programs = require("node:child_process");
  const command = (/** @type {string} */ file, /** @type {unknown} */ args) => [file, ...(Array.isArray(args) ? args : [])].join(" ");
  refuse(programs.ChildProcess.prototype, "spawn", "program", ({ args }) => args.join(" "));
  for (const name of ["spawnSync", "execSync", "execFileSync"]) refuse(programs, name, "program", command);
  refuse(process, "execve", "program", command);
  refuse(require("node:worker_threads"), "Worker", "program", (file, options) => (options?.eval ? "a worker" : `the worker ${file}`));
  refuse(require("node:module"), "register", "program", (file) => `the loader ${file}`);
  refuse(process, "dlopen", "program", (_, file) => `the native addon ${file}`);
  intercept(process, "kill", (kill, self, [pid, signal]) => {
    if (Number(pid) !== process.pid && signal !== 0) throw blocked("program", `a signal to process ${pid}`);
    return kill.call(self, pid, signal);
  });

  // These open a port or a file by themselves. SQLite does so even under the permission model.
  if (process.features.inspector) refuse(require("node:inspector"), "open", "connection", () => "listening for a debugger");
  refuse(require("node:v8"), "writeHeapSnapshot", "write", () => "a heap snapshot");
  refuse(process.report, "writeReport", "write", () => "a diagnostic report");
  refuse(require("node:trace_events"), "createTracing", "write", () => "a log of trace events");
  quietly(() => {
    refuse(require("node:wasi"), "WASI", "program", () => "a WASI program");
    const sqlite = "node:sqlite";
    if (isBuiltin(sqlite)) refuse(require(sqlite), "DatabaseSync", "write", (path) => `the SQLite database ${path}`);
  });
  redirectFiles();
  syncBuiltinESMExports();
}

let sealed = false;

onJob(() => {
  if (job.scratch && !sealed) seal();
  sealed = Boolean(job.scratch);
});

handle("preload", async (/** @type {{ path: string, required: boolean }[]} */ preloads) => {
  const parent = pathToFileURL(join(job.dir, "NODE_OPTIONS")).href;
  try {
    for (const { path: specifier, required } of preloads) {
      await (required ? createRequire(parent)(specifier) : nativeImport(await resolveImport(specifier, parent)));
    }
  } catch (thrown) {
    crash("exception", thrown);
  }
});
