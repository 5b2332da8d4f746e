// Connects the mock world to a sealed job: its packages, its environment, its trace and its scratch folder.

import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { host, state } from "../../../mock/script/calls.js";
import { mockPackage } from "../../../mock/script/clients.js";
import { mockEnvironment } from "../../../mock/script/env.js";
import { beginRun } from "../../../mock/script/learn.js";
import { Memory } from "../../../mock/script/memory.js";
import { forgetSearch } from "../../../mock/script/search.js";
import { forgetShapes } from "../../../mock/script/shape.js";
import { thaw } from "../../../mock/script/values.js";
import { ask, tell } from "./link.js";
import { caller, effect } from "./outside.js";
import { job, onJob, scope, within } from "./scope.js";

// These are the originals, which the overlay does not redirect.
const files = { appendFileSync, existsSync, readFileSync };

/** The writes outlast a kill, and end with the schedule. */
const writesFile = () => join(job.scratch, ".reentry-writes");

/** @type {typeof host} */
const connection = {
  origin: caller,
  site: (from = caller()) => from.stack,
  inStep: (step, work) => within({ ...scope(), step }, work),
  fails: (name) => Boolean(ask("fails", name)),
  effect: ({ name, key, from, kind }) => effect(name, key, /** @type {import("./outside.js").Origin} */ (from), kind),
  report: ({ name, kind, from }, value, code) => tell("request", { ...from, text: name, state: kind === "repeatable" ? "write" : kind, value, code }),
  remember: (writes) => files.appendFileSync(writesFile(), writes.map((write) => `${JSON.stringify(write)}\n`).join("")),
};
Object.assign(host, connection);

Reflect.set(globalThis, Symbol.for("reentry.mock"), (/** @type {string} */ specifier) => mockPackage(specifier, job));

/** The variables that this job was given mock values for. @type {Record<string, string>} */
export let invented = {};
/** Those of all jobs, since a reset puts back the variables of the first. @type {Set<string>} */
const everInvented = new Set();
let needed = { code: "", values: {} };
const realVariables = new Set(Object.keys(process.env));

onJob(() => {
  if (!job.scratch) return;
  const lines = files.existsSync(writesFile()) ? files.readFileSync(writesFile(), "utf8").split("\n").slice(0, -1) : [];
  const memory = new Memory(lines.map((line) => thaw(JSON.parse(line))));
  Object.assign(state, { world: job.mocks, memory, transactions: new Map(), shapes: job.searches ? new Map() : undefined });
  forgetShapes();
  forgetSearch();
  beginRun(new Map());

  if (needed.code !== job.code) needed = { code: job.code, values: mockEnvironment(job.code) };
  for (const name of everInvented) delete process.env[name];
  invented = Object.fromEntries(Object.entries({ ...needed.values, ...job.mocks.env }).filter(([name]) => !realVariables.has(name)));
  for (const name of Object.keys(invented)) everInvented.add(name);
  Object.assign(process.env, invented);
});
