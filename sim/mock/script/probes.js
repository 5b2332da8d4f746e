// A proxy cannot see a comparison or a branch, so the search runs a copy of the program with probes in it.
// The program is esbuild's output, whose layout is regular enough for patterns. A pattern that
// matches inside a string only changes that string, and only during the search.

import { inherit, isProxy, primitiveOf, revive, run, shapeOf, valueOf } from "./learn.js";
import { formats } from "./names.js";
import { reach } from "./search.js";

const text = String.raw`"(?:[^"\\\n]|\\.)*"`;
const path = String.raw`[A-Za-z_$][\w$]*(?:\??\.[\w$]+)*`;
const endOfOperand = String.raw`(?=[),;\]}\n]| (?:&&|\|\||\?|:|\}))`;
const watchedMethods = ["includes", "has", "startsWith", "endsWith", "parse", "safeParse", "parseAsync", "safeParseAsync"];

/** @param {string} code */
export function withProbes(code) {
  run.methods = new Set(Array.from(code.matchAll(/\.([\w$]+)(?:\?\.)?\(/g), (match) => match[1]));
  const namesIn = (/** @type {RegExp} */ pattern) => Array.from(code.matchAll(pattern), (match) => match[1]);
  const [namespaces, tables] = [namesIn(/^import (?:\w+, )?\* as (\w+)/gm), namesIn(/^(?:var|const) (\w+) = \{/gm)];
  const cases = (/** @type {number} */ at, /** @type {string} */ indent) =>
    Array.from(code.slice(at, code.indexOf(`\n${indent}}`, at)).matchAll(RegExp(`\n${indent}  case (${text}|\\d+|${path}):`, "g")), (match) => match[1]);
  let site = 0;
  return code
    .replace(/^( *)switch \((.*)\) \{$/gm, (_, indent, value, at) => `${indent}switch ($mock.oneOf(${++site}, (${value}), [${cases(at, indent)}])) {`)
    .replace(/(^ *(?:\} else )?(?:if|while) \()/gm, (start) => `${start}$mock.at(${++site}), `)
    .replace(/^ *for \(.*; (?=[^;\n].*;.*\) \{$)/gm, (start) => `${start}$mock.at(${++site}), `)
    .replace(RegExp(`typeof (${path})(?= [!=]==? (${text}))`, "g"), "$$mock.typeOf(() => $1, $2)")
    .replace(RegExp(` ([!=])==? (?!null\\b)(${text}|-?\\d[\\d.]*|${path})${endOfOperand}`, "g"), (_, sign, right) => ` instanceof $mock.is(${++site}, ${right}, ${sign === "="})`)
    .replace(/(?<![\w$.])(?:Array\.(isArray)|Object\.(entries|values|keys))\(/g, "$$mock.$1$2(")
    .replace(RegExp(`(?<![\\w$.])(\\w+)\\[(${path})\\]`, "g"), (all, table, key) => (tables.includes(table) ? `${table}[$mock.oneOf(${++site}, ${key}, Object.keys(${table}))]` : all))
    .replace(RegExp(`(\\w*)(\\?)?\\.(${watchedMethods.join("|")})\\(`, "g"), (all, owner, optional, method) =>
      namespaces.includes(owner) ? all : `${owner}${optional ? "?." : ""}[$mock.methods.${method}](`,
    )
    .replace("var __spreadValues = (a, b) => {", "$& $$mock.inherit(a, b);")
    .replace(/var __objRest = \(source, exclude\) => \{\s*var target = \{\};/, "$& $$mock.inherit(target, source);");
}

/** @type {(value: unknown, other: unknown) => void} */
function compare(value, other) {
  const [shape, literal] = [shapeOf(value), primitiveOf(other)];
  if (!shape || !["string", "number", "boolean"].includes(typeof literal)) return;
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
    shape = isProxy(value) ? shapeOf(value) : Array.isArray(parent && run.values.get(parent)) ? parent?.inner : (parent?.fields.get(key) ?? shapeOf(value));
  }
  const alternative = issue.unionErrors?.[0].issues ?? issue.errors?.[0];
  if (alternative) return alternative.forEach((/** @type {any} */ inner) => satisfy({ ...inner, path: inner.path.slice(issue.unionErrors ? issue.path.length : 0) }, value));
  if (!shape) return;
  shape.absent = false;
  const literals = issue.options ?? issue.values ?? (issue.code === "invalid_literal" ? [issue.expected] : String(issue.expected).match(/(?<=^'|\| ')[^']*/g));
  const kind = { integer: "number", int: "number", float: "number", record: "object", tuple: "array" }[String(issue.expected)] ?? issue.expected;
  const bound = Number(issue.minimum ?? issue.maximum);
  if (literals) literals.toReversed().forEach((/** @type {unknown} */ literal) => shape.literals.includes(literal) || shape.compareWith(literal, true));
  else if (["string", "number", "boolean", "date", "array", "object"].includes(kind)) shape.learn(kind, true);
  else if (formats[issue.validation ?? issue.format]) shape.compareWith(formats[issue.validation ?? issue.format], true);
  else if (typeof value === "string" && bound) shape.compareWith(value.padEnd(bound, "x").slice(0, bound), true);
  else if (typeof value === "number" && Number.isFinite(bound)) shape.compareWith(issue.inclusive ? bound : bound + (value > bound ? -1 : 1), true);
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

  const { parse } = JSON;
  JSON.parse = (given, reviver) => {
    const source = String(given);
    if (source.includes('{"$mock":')) return parse(source, revive);
    const shape = shapeOf(given) ?? shapeOf(source) ?? (/^\W*mock-/.test(source) ? shapeOf(/mock-\w+/.exec(source)?.[0]) : undefined);
    if (!shape || shape.isFixed || shape.literals.includes(source)) return parse(source, reviver);
    shape.learn("json", true);
    return valueOf(shape.inner);
  };

  /** @type {(list: (value: any) => unknown) => (value: unknown) => unknown} */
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
    at: (/** @type {number} */ site) => reach(`at ${site}`),
    /** @type {(site: number, right: unknown, isEqual: boolean) => object} */
    is: (site, right, isEqual) => ({
      [Symbol.hasInstance](/** @type {unknown} */ left) {
        compare(left, right);
        compare(right, left);
        const same = primitiveOf(left) === primitiveOf(right);
        reach(`${same} ${site}`);
        return same === isEqual;
      },
    }),
    /** @type {(site: number, value: unknown, literals: unknown[]) => unknown} */
    oneOf(site, value, literals) {
      for (const literal of literals) compare(value, literal);
      reach(`case ${literals.indexOf(primitiveOf(value))} ${site}`);
      return primitiveOf(value);
    },
    /** @type {(get: () => unknown, type: any) => string} */
    typeOf(get, type) {
      let value;
      try {
        value = get();
      } catch (error) {
        if (!(error instanceof ReferenceError)) throw error;
      }
      if (["string", "number", "boolean", "object"].includes(type)) shapeOf(value)?.offer({ kind: type });
      if (isProxy(value) && ["string", "number", "boolean"].includes(type)) shapeOf(value)?.learn(type);
      return isProxy(value) && type === "object" ? type : typeof primitiveOf(value);
    },
    isArray(/** @type {unknown} */ value) {
      if (isProxy(value)) shapeOf(value)?.learn("array");
      return Array.isArray(value);
    },
  };
  Object.defineProperty(globalThis, "$mock", { value: $mock, configurable: true });
}
