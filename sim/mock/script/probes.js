// A proxy cannot see a comparison or a branch, so the search runs a copy of the program with probes in it.
// The program is esbuild's output, whose layout is regular enough for patterns.

import { inherit, isProxy, primitiveOf, revive, run, shapeOf, valueOf } from "./learn.js";
import { maskText } from "./masking.js";
import { formats } from "./names.js";
import { reach } from "./search.js";

const text = String.raw`"(?:[^"\\\n]|\\.)*"`;
const path = String.raw`[A-Za-z_$][\w$]*(?:\??\.[\w$]+)*`;
const endOfOperand = String.raw`(?=[),;\]}\n]| (?:&&|\|\||\?|:|\}))`;
const watchedMethods = ["includes", "has", "startsWith", "endsWith", "parse", "safeParse", "parseAsync", "safeParseAsync"];
const primitiveTypes = ["string", "number", "boolean"];

/** @type {(code: string, pattern: RegExp) => string[]} */
const namesIn = (code, pattern) => Array.from(code.matchAll(pattern), (match) => match[1]);

/** Numbers the places that have a probe. */
let site = 0;

/** `switch (x)` compares x with each case. A case is a function, since it may throw unless those before it fail. @param {string} code */
const probeSwitches = (code) =>
  code.replace(/^( *)switch \((.*)\) \{$/gm, (_, indent, value, at) => {
    const body = code.slice(at, code.indexOf(`\n${indent}}`, at));
    const cases = namesIn(body, RegExp(`\n${indent}  case (${text}|\\d+|${path}):`, "g")).map((label) => `() => ${label}`);
    return `${indent}switch ($mock.switchOn(${++site}, (${value}), [${cases}])) {`;
  });

/** The condition of each `if`, `while` and `for` notes that it was reached. @param {string} code */
const probeConditions = (code) =>
  code.replace(/^ *(?:\} else )?(?:if|while) \(|^ *for \(.*; (?=[^;\n].*;.*\) \{$)/gm, (start) => `${start}$mock.at(${++site}), `);

/** @param {string} code */
const probeTypeof = (code) => code.replace(RegExp(`typeof (${path})(?= [!=]==? (${text}))`, "g"), "$$mock.typeOf(() => $1, $2)");

/** `a === b` becomes `a instanceof $mock.is(b)`, which sees a without having to find where it begins. @param {string} code */
const probeComparisons = (code) =>
  code.replace(
    RegExp(` ([!=]==?) (?!null\\b)(${text}|-?\\d[\\d.]*|${path})${endOfOperand}`, "g"),
    (_, operator, right) => ` instanceof $mock.is(${++site}, "${operator}", ${right})`,
  );

/** @param {string} code */
const probeBuiltIns = (code) => code.replace(/(?<![\w$.])(?:Array\.(isArray)|Object\.(entries|values|keys))\(/g, "$$mock.$1$2(");

/** `table[key]` compares key with each key of a top-level object. @param {string} code */
function probeLookups(code) {
  const tables = namesIn(code, /^(?:var|const) (\w+) = \{/gm);
  return code.replace(RegExp(`(?<![\\w$.])(\\w+)\\[(${path})\\]`, "g"), (all, table, key) =>
    tables.includes(table) ? `${table}[$mock.oneOf(${++site}, ${key}, Object.keys(${table}))]` : all,
  );
}

/** `a.has(b)` calls a method of Object.prototype instead, which watches the call and then makes it. @param {string} code */
function probeMethods(code) {
  // A module's namespace has no prototype, and `super.has` would lead back to the caller.
  const skipped = ["super", ...namesIn(code, /^import (?:\w+, )?\* as (\w+)/gm), ...namesIn(code, /\b(\w+) = await import\(/g)];
  const call = RegExp(`(import\\(${text}\\)\\)|\\b\\w+)?(\\?)?(?<!\\.)\\.(${watchedMethods.join("|")})\\(`, "g");
  return code.replace(call, (all, owner = "", optional, method) =>
    skipped.includes(owner) || owner.startsWith("import(") ? all : `${owner}${optional ? "?." : ""}[$mock.methods.${method}](`,
  );
}

/** esbuild's helpers for `{ ...a }` make copies, which learn fields for the original. @param {string} code */
const probeCopies = (code) =>
  code
    .replace("var __spreadValues = (a, b) => {", "$& $$mock.inherit(a, b);")
    .replace(/var __objRest = \(source, exclude\) => \{\s*var target = \{\};/, "$& $$mock.inherit(target, source);");

const passes = [probeSwitches, probeConditions, probeTypeof, probeComparisons, probeBuiltIns, probeLookups, probeMethods, probeCopies];

/**
 * Compiles a copy of the program with probes. If a kind of probe makes the syntax invalid, the copy has all the other kinds.
 * @template T
 * @param {string} code
 * @param {(code: string) => T} compile
 */
export function compileWithProbes(code, compile) {
  site = 0;
  run.methods = new Set(namesIn(code, /\.([\w$]+)(?:\?\.)?\(/g));
  const { masked, unmask } = maskText(code);
  try {
    return compile(unmask(passes.reduce((probed, pass) => pass(probed), masked)));
  } catch {
    let best = { probed: masked, compiled: compile(code) }; // this throws if the error is the program's own
    for (const pass of passes) {
      const probed = pass(best.probed);
      try {
        best = { probed, compiled: compile(unmask(probed)) };
      } catch {
        // The search goes on without this kind.
      }
    }
    return best.compiled;
  }
}

/** Makes the other operand an option of a mock value. @type {(value: unknown, other: unknown) => void} */
function compare(value, other) {
  const [shape, literal] = [shapeOf(value), primitiveOf(other)];
  if (!shape || !primitiveTypes.includes(typeof literal)) return;
  if (shapeOf(other)) shape.offer({ value: literal });
  else shape.compareWith(literal);
}

/**
 * Changes what a schema refused, from the issues of Zod 3 or 4.
 * @param {any} issue
 * @param {any} value
 */
function satisfy(issue, value) {
  let shape = shapeOf(value);
  for (const key of issue.path ?? []) {
    const parent = shape;
    value = value?.[key];
    if (isProxy(value)) shape = shapeOf(value);
    else if (parent && Array.isArray(run.values.get(parent))) shape = parent.inner;
    else shape = parent?.fields.get(key) ?? shapeOf(value);
  }
  const firstOfUnion = issue.unionErrors?.[0].issues ?? issue.errors?.[0];
  if (firstOfUnion) {
    const walked = issue.unionErrors ? issue.path.length : 0; // Zod 3 repeats the union's own path
    for (const inner of firstOfUnion) satisfy({ ...inner, path: inner.path.slice(walked) }, value);
  } else if (shape) {
    adjust(shape, issue, value);
  }
}

/** The kinds that Zod has other names for. @type {Record<string, import("./shape.js").Kind>} */
const zodKinds = { integer: "number", int: "number", float: "number", record: "object", tuple: "array" };

/** Changes the shape of the value that an issue is about. @type {(shape: import("./shape.js").Shape, issue: any, value: unknown) => void} */
function adjust(shape, issue, value) {
  shape.absent = false;
  const expected = issue.code === "invalid_literal" ? [issue.expected] : String(issue.expected).match(/(?<=^'|\| ')[^']*/g); // as in 'a' | 'b'
  const literals = issue.options ?? issue.values ?? expected;
  const kind = zodKinds[issue.expected] ?? issue.expected;
  const formatted = formats[issue.validation ?? issue.format];
  const bound = Number(issue.minimum ?? issue.maximum);
  if (literals) {
    for (const literal of literals.toReversed()) if (!shape.literals.includes(literal)) shape.compareWith(literal, true);
  } else if ([...primitiveTypes, "date", "array", "object"].includes(kind)) {
    shape.learn(kind, true);
  } else if (formatted) {
    shape.compareWith(formatted, true);
  } else if (typeof value === "string" && bound) {
    shape.compareWith(value.padEnd(bound, "x").slice(0, bound), true);
  } else if (typeof value === "number" && Number.isFinite(bound)) {
    const inward = value > bound ? -1 : 1;
    shape.compareWith(issue.inclusive ? bound : bound + inward, true);
  }
}

/** @param {() => unknown} label */
function caseValue(label) {
  try {
    return label();
  } catch {
    return undefined;
  }
}

/** @type {(owner: any, method: string, argument: unknown) => void} */
function watchMethod(owner, method, argument) {
  if (/parse/i.test(method)) {
    if (typeof owner.safeParse !== "function" || !("_def" in owner)) return;
    try {
      for (const issue of owner.safeParse(argument).error?.issues ?? []) satisfy(issue, argument);
    } catch {
      // The program's own call throws the same.
    }
  } else if (shapeOf(owner)) {
    const literal = primitiveOf(argument);
    if (typeof literal === "string") shapeOf(owner)?.offer({ value: shapeOf(owner)?.likelyKind === "array" ? [literal] : literal });
  } else if (Array.isArray(owner) || owner instanceof Set) {
    for (const literal of owner) compare(argument, literal);
  }
}

/** Makes the probes work. The runner undoes these changes to the globals when the job ends. */
export function installProbes() {
  const methods = Object.fromEntries(watchedMethods.map((name) => [name, Symbol.for(`reentry.${name}`)]));
  for (const [name, symbol] of Object.entries(methods)) {
    /** @type {(this: any, ...values: unknown[]) => unknown} */
    const watched = function (...values) {
      watchMethod(this, name, values[0]);
      return this[name](...(/parse/i.test(name) ? values : values.map(primitiveOf)));
    };
    Object.defineProperty(Object.prototype, symbol, { value: watched, configurable: true });
  }

  // A mock string that the program parses is JSON text, and what it holds is a mock value too.
  const { parse } = JSON;
  JSON.parse = (given, reviver) => {
    const source = String(given);
    if (source.includes('{"$mock":')) return parse(source, revive);
    const shape = shapeOf(given) ?? shapeOf(source) ?? (/^\W*mock-/.test(source) ? shapeOf(/mock-\w+/.exec(source)?.[0]) : undefined);
    if (!shape || shape.isFixed || shape.literals.includes(source)) return parse(source, reviver);
    shape.learn("json", true);
    return valueOf(shape.inner);
  };

  /** An object whose fields are listed gets at least one. @type {(list: (value: any) => unknown) => (value: unknown) => unknown} */
  const listing = (list) => (value) => {
    const shape = isProxy(value) ? shapeOf(value) : undefined;
    shape?.learn("object");
    if (shape?.fields.size === 0) shape.field("mock");
    return list(value);
  };

  const $mock = {
    methods,
    inherit,
    entries: listing(Object.entries),
    values: listing(Object.values),
    keys: listing(Object.keys),
    at: (/** @type {number} */ site) => reach("branch", `${site}`),
    /** @type {(site: number, operator: string, right: unknown) => object} */
    is: (site, operator, right) => ({
      [Symbol.hasInstance](/** @type {unknown} */ left) {
        compare(left, right);
        compare(right, left);
        const isLoose = operator === "==" || operator === "!=";
        const same = isLoose ? primitiveOf(left) == primitiveOf(right) : primitiveOf(left) === primitiveOf(right);
        reach("branch", `${site} ${same}`);
        return operator.startsWith("!") ? !same : same;
      },
    }),
    /** @type {(site: number, value: unknown, literals: unknown[]) => unknown} */
    oneOf(site, value, literals) {
      for (const literal of literals) compare(value, literal);
      reach("branch", `${site} ${literals.indexOf(primitiveOf(value))}`);
      return primitiveOf(value);
    },
    /** @type {(site: number, value: unknown, labels: (() => unknown)[]) => unknown} */
    switchOn: (site, value, labels) => $mock.oneOf(site, value, labels.map(caseValue)),
    /** @type {(get: () => unknown, type: any) => string} */
    typeOf(get, type) {
      let value;
      try {
        value = get();
      } catch (error) {
        if (!(error instanceof ReferenceError)) throw error;
      }
      if ([...primitiveTypes, "object"].includes(type)) shapeOf(value)?.offer({ kind: type });
      if (isProxy(value) && primitiveTypes.includes(type)) shapeOf(value)?.learn(type);
      return isProxy(value) && type === "object" ? type : typeof primitiveOf(value);
    },
    isArray(/** @type {unknown} */ value) {
      if (isProxy(value)) shapeOf(value)?.learn("array");
      return Array.isArray(value);
    },
  };
  Object.defineProperty(globalThis, "$mock", { value: $mock, configurable: true });
}
