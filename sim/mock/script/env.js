// Mock values for the environment variables that a program reads.

import { anyOf, formats } from "./names.js";

const name = "[A-Z][A-Z0-9_]+";

/** These change how Node, a framework or a logger behaves, or turn something off. */
const settings = anyOf(
  /^(NODE|NEXT_(RUNTIME|PHASE)|VERCEL|NETLIFY|INNGEST|OTEL|SENTRY|LOG(GER|GING|LEVEL)?|HTTPS?_PROXY|TZ$|CI$|HOME$|PATH$|PORT$)(_|$)/,
  /(^|_)(DEBUG|SKIP|DISABLED?|DRY_RUN|MOCK|TEST|VITEST|JEST)(_|$)/,
);

/** @type {[RegExp, string][]} */
const values = [
  [/(DATABASE|POSTGRES|DB|DIRECT)\w*_UR[LI]|CONNECTION_STRING/, "postgres://mock:mock@mock.invalid/mock"],
  [/MONGO\w*_UR[LI]/, "mongodb://mock.invalid/mock"],
  [/^(REDIS|KV)_URL/, "redis://mock.invalid"],
  [/(URL|URI|ENDPOINT|ORIGIN|WEBHOOK)$/, "https://mock.invalid"],
  [/(HOST|DOMAIN)$/, "mock.invalid"],
  [/(EMAIL|EMAILS|FROM|SENDER|FROM_ADDRESS)$/, formats.email],
  [/ENABLE/, "true"],
  [/(PORT|LIMIT|SIZE|COUNT|MS|SECONDS|DAYS|CONCURRENCY)$|^MAX_/, "1"],
  [/REGION$/, "us-east-1"],
  [/PHONE|NUMBER$/, "+15555550100"],
  [/JSON$|CREDENTIALS$/, "{}"],
  [/(ENCRYPTION|CIPHER)\w*_(KEY|SECRET)$/, "0".repeat(64)],
  [/STRIPE\w*_(SECRET_KEY|API_KEY)$/, "sk_test_mock"],
  [/WEBHOOK\w*_SECRET$/, "whsec_mock"],
  [/SECRET$/, "mock-secret-that-is-long-enough-for-any-check"],
];

/** Whether a value matches the schema's `regex(/…/)`, if it has one. @type {(value: string, schema: string) => boolean} */
function matchesSchema(value, schema) {
  const [, source = "", flags] = /\bregex\(\/(.*?)\/([a-z]*)[,)]/.exec(schema) ?? [];
  try {
    return RegExp(source, flags).test(value);
  } catch {
    return true; // it was cut at the wrong place
  }
}

/**
 * @param {string} variable
 * @param {string} schema the text of its schema, if the program has one
 */
function valueFor(variable, schema) {
  const inSchema = (/** @type {RegExp} */ pattern) => pattern.exec(schema)?.[1] ?? "";
  const literal = inSchema(/(?:enum\(\[|literal\()\s*"([^"]*)/);
  const prefix = inSchema(/startsWith\("([^"]*)/);
  const least = inSchema(/(?:min|length)\((\d+)/);
  if (literal || /number\(|boolean\(/.test(schema)) return literal || least || "1";
  const byName = values.find(([pattern]) => pattern.test(variable))?.[1];
  const byFormat = /\burl\(/.test(schema) && !byName?.includes("://") ? "https://mock.invalid" : formats[inSchema(/\b(email|uuid)\(/)];
  const usual = byFormat ?? byName ?? "mock";
  const value = [usual, ...values.map(([, other]) => other)].find((one) => matchesSchema(one, schema)) ?? usual;
  return (value.startsWith(prefix) ? value : prefix + value).padEnd(Number(least), "0");
}

/** `env.NAME` or `env["NAME"]`, and then any default or comparison, which lets the code do without it. */
const property = RegExp(`env\\d*(?:\\??\\.|\\[")(${name})\\b(?:"\\])?(?:\\??\\.trim\\(\\))?( (?:\\|\\||\\?\\?) (?:"[^"]|\\d)| [!=]==? ")?`, "gi");
const destructuring = /\{([^{}]*)\} = process\.env\b/g;
/** Where a name is written when the code reads `process.env[variable]`: as a helper's argument, or in a list. */
const indirectNames = [
  RegExp(`(?:env\\w*|required?\\w*)\\("(${name})"`, "gi"),
  /"([A-Z][A-Z0-9_]*_(?:KEY|URL|URI|SECRET|TOKEN|ID|EMAIL|HOST|PASSWORD))"/g,
];

/** The variables that the code reads with no default of its own. @param {string} code */
function* variablesIn(code) {
  for (const [, variable, hasDefault] of code.matchAll(property)) {
    if (variable === variable.toUpperCase() && (!hasDefault || /ENABLE/.test(variable))) yield variable;
  }
  for (const [, names] of code.matchAll(destructuring)) yield* names.match(RegExp(`\\b${name}\\b(?! =)`, "g")) ?? [];
  if (!/process\.env\[[^"]/.test(code)) return;
  for (const pattern of indirectNames) for (const [, variable] of code.matchAll(pattern)) yield variable;
}

/**
 * Returns a value for each variable that the code reads, or has a Zod schema for, without a default of its own.
 * @param {string} code
 */
export function mockEnvironment(code) {
  /** The text of each variable's schema, or "". */
  const schemas = new Map(Array.from(variablesIn(code), (variable) => [variable, ""]));
  for (const [, variable, schema] of code.matchAll(RegExp(`\\b(${name}): (z\\d*\\..*?)(?=, ${name}: |$)`, "gm"))) {
    if (/\.default\(/.test(schema)) schemas.delete(variable);
    else if (!schemas.get(variable)) schemas.set(variable, schema);
  }
  const isNeeded = (/** @type {string[]} */ [variable, schema]) => !settings.test(variable) || (schema !== "" && !/optional\(/.test(schema));
  return Object.fromEntries([...schemas].filter(isNeeded).map(([variable, schema]) => [variable, valueFor(variable, schema)]));
}
