// What a field probably holds, judging by its name. This only fills in what the code's use leaves open.

/** Every mock ID is the same, so that the rows of different tables belong together. */
export const mockID = "10000000-0000-4000-8000-000000000001";
export const otherID = "20000000-0000-4000-8000-000000000002";

/**
 * A search asks about the same few names many thousands of times.
 * @template T
 * @param {(name: string) => T} judge
 * @returns {(name: string) => T}
 */
function remembered(judge) {
  const answers = new Map();
  return (name) => {
    if (!answers.has(name)) answers.set(name, judge(name));
    return answers.get(name);
  };
}

/** Turns camel case into snake case. */
export const wordsOf = remembered((name) => name.replace(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase());

export const isID = remembered((name) => /(^|_)(id|uuid)$/.test(wordsOf(name)));

/** Returns a pattern that matches what any of these does. @param {RegExp[]} patterns */
export const anyOf = (...patterns) => RegExp(patterns.map(({ source }) => source).join("|"));

const timeNames = anyOf(
  /(^|_)(at|on|date|time|timestamp|until|since|deadline|expires|expiry|created|updated|scheduled_for|period_(start|end))$/,
  /^last_.*(ed|sent|run|seen|login)$/,
);

export const isTime = remembered((name) => timeNames.test(wordsOf(name)));

const listNames = /[^su]s$|(^|_)(list|children|history)$/;
const falsePlurals = /(ss|is|ms|cents|days|hours|minutes|seconds|notes)$/i;

export const isList = remembered((name) => listNames.test(wordsOf(name)) && !falsePlurals.test(name));

/** @param {string} name */
export const mayHoldJSON = (name) => /text|content|output|response|body|message|json|result/i.test(name);

/** A value that code tests for in order to give up, and so a poor default. @param {string} text */
export const isSetback = (text) => /^(error|fail|cancel|reject|expired|deleted|invalid|unknown|none|disabled|inactive|archived)/i.test(text);

/** Fields that are absent when all is well, and when a list has no further page. */
const absentNames = anyOf(
  /^(err|errors?|error_(message|code|description)|refusal)$/,
  /^(deleted|archived|cancell?ed|revoked|unsubscribed)(_at)?$/,
  /^(cursor|next(_?(cursor|page|token|link|url|page_token|offset|continuation_token))?|has_?(more|next\w*)|is_truncated)$/,
);

/** @param {string} name */
export const isUsuallyAbsent = (name) => absentNames.test(wordsOf(name));

const booleanNames = anyOf(
  /^(is|has|can|should|allow|enable|auto|notify|include)_/,
  /(^|_)(ok|success|active|enabled|verified|approved|valid|done|exists)$/,
);

const numberNames = anyOf(
  /(^|_)(amount|count|total|price|cost|fee|balance|credits?|quantity|qty|score|rating|size|index|number|limit)$/,
  /(^|_)(duration|cents|days|hours?|minutes|seconds|ms|tokens|percent|percentage|rate|points|attempts?|retries)$/,
  /(^|_)(version|position|rank|step|age|year|width|height|lat|lng|sum|avg|min|max)$/,
  /^(num|total|amount|count|max|min)_|^expires_in$/,
);

/** @type {(name: string) => "boolean" | "number" | "string"} */
export const kindFor = remembered((name) => {
  const words = wordsOf(name);
  if (booleanNames.test(words)) return "boolean";
  return numberNames.test(words) && !/phone/.test(words) ? "number" : "string";
});

/** A valid string for each of Zod's formats. @type {Record<string, string>} */
export const formats = {
  email: "mock@example.com",
  url: "https://mock.invalid/mock",
  uuid: mockID,
  guid: mockID,
  cuid: "cmock000000000000000000001",
  cuid2: "cmock000000000000000000001",
  ulid: "01MCK000000000000000000001",
  date: "2026-01-01",
  datetime: "2026-01-01T09:00:00.000Z",
};

/** @type {[RegExp, string][]} */
const texts = [
  [/(^|_)(id|uuid|ids)$/, mockID],
  [/(^|_)emails?(_address)?$/, formats.email],
  [/(^|_)(urls?|uri|link|href|endpoint|website)$/, formats.url],
  [/(^|_)(time_?zone|tz)$/, "UTC"],
  [/(^|_)currency(_code)?$/, "USD"],
  [/(^|_)(locale|language)$/, "en-US"],
  [/(^|_)country(_code)?$/, "US"],
  [/phone/, "+15555550100"],
];

export const textFor = remembered((name) => {
  const known = texts.find(([pattern]) => pattern.test(wordsOf(name)));
  return known?.[1] ?? `mock-${name.replace(/\W/g, "") || "text"}`;
});
