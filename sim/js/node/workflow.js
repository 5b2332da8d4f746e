// The step API as a workflow sees it: what its arguments mean, and its errors.

class NonRetriableError extends Error {}
class CancelledError extends Error {}
for (const { prototype, name } of [NonRetriableError, CancelledError]) {
  Object.defineProperty(prototype, "name", { value: name, writable: true, configurable: true });
}

/**
 * @param {unknown} name
 * @param {unknown} [key]
 */
function effect(name, key) {
  if (typeof name !== "string" || name === "" || Object(key) === key) {
    throw new TypeError('effect takes a name and may take a key, as in effect("charge", "order-7")');
  }
  host.effect(name, String(key ?? ""));
}

Object.assign(globalThis, { NonRetriableError, CancelledError, effect });

const day = 24 * 60 * 60 * 1000;
const longest = 200 * 365 * day; // the engine counts nanoseconds in 63 bits

/** @type {[RegExp, number][]} */
const units = [
  [/^(ms|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60 * 1000],
  [/^(h|hrs?|hours?)$/, 60 * 60 * 1000],
  [/^(d|days?)$/, day],
  [/^(w|weeks?)$/, 7 * day],
];

/**
 * @param {string} text such as "3d", "1h30m" or "2 days"
 * @returns {number} milliseconds, or NaN
 */
function parseLength(text) {
  let total = 0;
  const rest = text.toLowerCase().replace(/(\d*\.?\d+) *([a-z]+)/g, (_, count, unit) => {
    total += Number(count) * (units.find(([names]) => names.test(unit))?.[1] ?? NaN);
    return "";
  });
  return text.trim() !== "" && rest.trim() === "" ? total : NaN;
}

/**
 * @param {unknown} length
 * @param {string} what names it in an error
 * @returns {number} milliseconds
 */
function milliseconds(length, what) {
  const count = typeof length === "string" ? parseLength(length) : length;
  if (typeof count !== "number" || Number.isNaN(count)) {
    throw new TypeError(`${what} is milliseconds or a length such as "3d" or "1h30m", and not ${host.inspect(length)}`);
  }
  if (count > longest) throw new RangeError(`${what} is more than 200 years`);
  return Math.max(0, Math.ceil(count));
}

/**
 * @param {unknown} date
 * @param {string} what names it in an error
 * @returns {number} milliseconds from now
 */
function until(date, what) {
  const time = date instanceof Date || typeof date === "string" || typeof date === "number" ? new Date(date).getTime() : NaN;
  if (Number.isNaN(time)) throw new TypeError(`${what} is a Date, or what new Date takes, and not ${host.inspect(date)}`);
  return milliseconds(time - Date.now(), what);
}

/**
 * @param {unknown} given an ID, or options that have one
 * @param {string} usage the error if it is neither
 * @returns {string}
 */
function idOf(given, usage) {
  const id = typeof given === "string" ? given : Object(given).id;
  if (typeof id !== "string" || id === "") throw new TypeError(usage);
  return id;
}

host.runOptions = (given, fn) => {
  const usage = 'step.run takes an ID and a function, as in step.run("fetch", () => 42)';
  if (typeof fn !== "function") throw new TypeError(usage);
  const { retries = 0, backoff = 0 } = Object(given);
  if (!Number.isSafeInteger(retries) || retries < 0) {
    throw new TypeError(`retries is a whole number from 0, and not ${host.inspect(retries)}`);
  }
  return { id: idOf(given, usage), retries, backoff: milliseconds(backoff, "backoff") };
};

host.newStepObject = (run, wait, input) => {
  const step = {
    run,
    /** @type {(id: unknown, length: unknown) => unknown} */
    sleep: (id, length) =>
      wait(idOf(id, 'step.sleep takes an ID and a length, as in step.sleep("rest", "3d")'), milliseconds(length, "a sleep"), ""),
    /** @type {(id: unknown, date: unknown) => unknown} */
    sleepUntil: (id, date) => wait(idOf(id, "step.sleepUntil takes an ID and a date"), until(date, "the end of a sleep"), ""),
    /** @type {(id: unknown, options: unknown) => unknown} */
    waitForEvent(id, options) {
      const usage = 'step.waitForEvent takes an ID and options, as in step.waitForEvent("pay", { event: "paid", timeout: "3d" })';
      const { event, timeout, if: condition, match } = Object(options);
      if (typeof event !== "string" || event === "") throw new TypeError(usage);
      if (condition ?? match) host.unsupported("the if and match of step.waitForEvent are not supported");
      return wait(idOf(id, usage), (timeout instanceof Date ? until : milliseconds)(timeout, "timeout"), event);
    },
  };
  host.refuse(step, "step.", "waitForSignal sendEvent invoke fetch");
  // One object serves both workflow(step) and workflow({ event, step }).
  return Object.defineProperties(step, { step: { value: step }, event: { value: { data: host.decode(input || "{}") } } });
};

host.newCancelledError = (message) => new CancelledError(message);

host.classesOf = (thrown) => {
  const names = [];
  let prototype = Object.getPrototypeOf(thrown ?? {});
  for (; prototype && prototype !== Error.prototype && prototype !== Object.prototype; prototype = Object.getPrototypeOf(prototype)) {
    if (prototype.constructor?.name) names.push(String(prototype.constructor.name));
  }
  return names;
};
