// Mock values for the environment variables that a program reads.

import { formats } from "./names.js";

const name = "[A-Z][A-Z0-9_]+";

/** These change how Node, a framework or a logger behaves, or turn something off. */
const settings = /^(NODE|NEXT_(RUNTIME|PHASE)|VERCEL|NETLIFY|INNGEST|OTEL|SENTRY|LOG|HTTPS?_PROXY|TZ$|CI$|HOME$|PATH$|PORT$)|(^|_)(DEBUG|SKIP|DISABLED?|DRY_RUN|MOCK|TEST|VITEST|JEST)(_|$)/;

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

/**
 * @param {string} variable
 * @param {string} schema the text of its schema, if the program has one
 */
function valueFor(variable, schema) {
  const [literal, prefix, least] = [/(?:enum\(\[|literal\()\s*"([^"]*)/, /startsWith\("([^"]*)/, /(?:min|length)\((\d+)/].map((pattern) => pattern.exec(schema)?.[1] ?? "");
  if (literal || /number\(|boolean\(/.test(schema)) return literal || least || "1";
  const byName = values.find(([pattern]) => pattern.test(variable))?.[1];
  const byFormat = /\burl\(/.test(schema) && !byName?.includes("://") ? "https://mock.invalid" : formats[/\b(email|uuid)\(/.exec(schema)?.[1] ?? ""];
  const value = byFormat ?? byName ?? "mock";
  return (value.startsWith(prefix) ? value : prefix + value).padEnd(Number(least), "0");
}

/**
 * Returns a value for each variable that the code reads without a default of its own.
 * @param {string} code
 */
export function mockEnvironment(code) {
  /** @type {Map<string, string>} */
  const schemas = new Map();
  const need = (/** @type {string} */ variable, schema = "") => schemas.set(variable, schemas.get(variable) || schema);
  const uses = RegExp(`env\\d*(?:\\??\\.|\\[")(${name})\\b(?:"\\])?(?:\\??\\.trim\\(\\))?( (?:\\|\\||\\?\\?) (?:"[^"]|\\d)| [!=]==? ")?`, "gi");
  for (const [, variable, hasDefault] of code.matchAll(uses)) if (variable === variable.toUpperCase() && (!hasDefault || /ENABLE/.test(variable))) need(variable);
  for (const [, names] of code.matchAll(/\{([^{}]*)\} = process\.env\b/g)) for (const [variable] of names.matchAll(RegExp(`\\b${name}\\b(?! =)`, "g"))) need(variable);
  const byArgument = RegExp(`(?:env\\w*|required?\\w*)\\("(${name})"`, "gi");
  const inList = /"([A-Z][A-Z0-9_]*_(?:KEY|URL|URI|SECRET|TOKEN|ID|EMAIL|HOST|PASSWORD))"/g;
  for (const pattern of /process\.env\[[^"]/.test(code) ? [byArgument, inList] : []) for (const [, variable] of code.matchAll(pattern)) need(variable);
  for (const [, variable, schema] of code.matchAll(RegExp(`\\b(${name}): (z\\d*\\..*?)(?=, ${name}: |$)`, "gm"))) {
    if (/\.default\(/.test(schema)) schemas.delete(variable);
    else need(variable, schema);
  }
  const isNeeded = (/** @type {string[]} */ [variable, schema]) => !settings.test(variable) || (schema !== "" && !/optional\(/.test(schema));
  return Object.fromEntries([...schemas].filter(isNeeded).map(([variable, schema]) => [variable, valueFor(variable, schema)]));
}
