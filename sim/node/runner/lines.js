// Records each statement by a breakpoint whose condition tells of it, and is never
// true. The program's text stays as it is, and no variable is kept alive.

import { inspect } from "node:util";
import { handle, tell } from "./link.js";
import { programName } from "./program.js";
import { origin } from "./scope.js";

/** @typedef {{ statement: number, line: number, column: number, variables: string[] }} Breakpoint */

const probe = "reentry.line";
const longest = 80;

/** @param {unknown} value */
const isStepObject = (value) => ["run", "sleep", "waitForEvent"].every((name) => Object.hasOwn(Object(value), name));

/**
 * @param {() => unknown} read
 * @returns {string | null} a variable's value as short text, if it has one to show
 */
function glance(read) {
  let value;
  try {
    value = read();
  } catch {
    return null; // it has no value yet, or V8 has not kept it for this function
  }
  if (isStepObject(value)) return null;
  const shown = typeof value === "string" ? JSON.stringify(value.slice(0, longest)) : show(value);
  return shown.length > longest ? `${[...shown].slice(0, longest - 1).join("")}…` : shown;
}

/** @param {unknown} value */
function show(value) {
  const shown = inspect(value, {
    depth: 2,
    maxArrayLength: 8,
    maxStringLength: longest,
    breakLength: Infinity,
    compact: true,
    customInspect: false,
  });
  return shown
    .replace(/\n +at .*/g, "")
    .replace(/,\s+\[Symbol\((async_id|kResourceStore|trigger_async_id).*/s, " }")
    .replace(/\s*\n\s*/g, " ");
}

handle("lines", (/** @type {{ breakpoints: Breakpoint[], most: number }} */ { breakpoints, most }) => {
  const session = new (require("node:inspector").Session)();
  session.connect();
  session.post("Debugger.enable");
  for (const { statement, line, column, variables } of breakpoints) {
    const condition = `globalThis[Symbol.for("${probe}")](${[statement, ...variables.map((name) => `() => ${name}`)]})`;
    session.post("Debugger.setBreakpointByUrl", { url: programName, lineNumber: line, columnNumber: column, condition });
  }
  Reflect.set(globalThis, Symbol.for(probe), (/** @type {number} */ statement, /** @type {(() => unknown)[]} */ ...variables) => {
    if (most-- > 0) return tell("line", { ...origin(100), statement, values: variables.map(glance) });
    tell("tooLong");
    session.post("Debugger.disable");
  });
});
