// Records each statement by a probe: the condition of a breakpoint that is never
// taken or, in a long program, the same expression in its code.

import { loadGlance } from "./glance.js";
import { handle, tell } from "./link.js";
import { programName } from "./program.js";
import { origin } from "./scope.js";

/** @typedef {{ line: number, column: number, condition: string }} Breakpoint */

/** @type {ReturnType<typeof loadGlance>} */
let values;

/** @param {unknown} value */
const isStepObject = (value) => ["run", "sleep", "waitForEvent"].every((name) => values.ownValue(value, name));

/**
 * @param {() => unknown} read
 * @returns {string | null} a variable's value as short text, if it has one to show
 */
function valueOf(read) {
  try {
    const value = read();
    return isStepObject(value) ? null : values.glance(value);
  } catch {
    return null; // it has no value yet, or V8 has not kept it for this function
  }
}

handle("lines", (/** @type {{ breakpoints: Breakpoint[], most: number, glance: string }} */ { breakpoints, most, glance }) => {
  values ??= loadGlance(glance);
  const session = new (require("node:inspector").Session)();
  session.connect();
  if (breakpoints.length) session.post("Debugger.enable");
  for (const { line, column, condition } of breakpoints) {
    session.post("Debugger.setBreakpointByUrl", { url: programName, lineNumber: line, columnNumber: column, condition });
  }
  const probe = Symbol.for("reentry.line");
  Reflect.set(globalThis, probe, (/** @type {number} */ statement, /** @type {(() => unknown)[]} */ ...variables) => {
    if (most-- > 0) return tell("line", { ...origin(100), statement, values: variables.map(valueOf) });
    tell("tooLong");
    Reflect.deleteProperty(globalThis, probe);
    session.post("Debugger.disable");
  });
});
