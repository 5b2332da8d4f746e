// console, with standard output and standard error as one stream.

const isObject = (value) => typeof value === "object" && value !== null;
const number = (convert) => (value) => host.inspect(typeof value === "symbol" ? NaN : convert(value));
const keepingBigInt = (convert) => (value) => (typeof value === "bigint" ? value : convert(value));
const hasOwnToString = (value) =>
  typeof value.toString === "function" && !Function.prototype.toString.call(value.toString).includes("[native code]");

function json(value) {
  try {
    return String(JSON.stringify(value));
  } catch (error) {
    if (/circular/i.test(error.message)) return "[Circular]";
    throw error;
  }
}

function string(value) {
  if (isObject(value) && !hasOwnToString(value)) return host.inspect(value, { depth: 0 });
  return typeof value === "number" || typeof value === "bigint" ? host.inspect(value) : String(value);
}

const verbs = {
  s: string,
  d: number(keepingBigInt(Number)),
  i: number(keepingBigInt(parseInt)),
  f: number(parseFloat),
  j: json,
  o: (value) => host.inspect(value, { depth: 4 }),
  O: (value) => host.inspect(value),
  c: () => "",
};

function format(values) {
  const rest = values.slice(1);
  let [first] = values;
  if (typeof first === "string" && rest.length > 0 && first.includes("%")) {
    first = first.replace(/%([sdifjoOc%])/g, (whole, verb) => {
      if (verb === "%") return "%";
      return rest.length > 0 ? verbs[verb](rest.shift()) : whole;
    });
  }
  const all = values.length > 0 ? [first, ...rest] : [];
  return all.map((value) => (typeof value === "string" ? value : host.inspect(value))).join(" ");
}

let margin = "";
const counts = new Map();
const clocks = new Map();

function log(...values) {
  const text = format(values);
  host.write(margin + (margin ? text.replaceAll("\n", "\n" + margin) : text) + "\n");
}

function group(...label) {
  if (label.length > 0) log(...label);
  margin += "  ";
}

function timeLog(label = "default", ...values) {
  if (!clocks.has(label)) return log(`Warning: No such label '${label}'`);
  const ms = host.now() - clocks.get(label);
  log("%s: %s", label, ms < 1000 ? `${Number(ms.toFixed(3))}ms` : `${(ms / 1000).toFixed(3)}s`, ...values);
}

globalThis.console = {
  log,
  info: log,
  debug: log,
  warn: log,
  error: log,
  dir: (value, options) => log(host.inspect(value, options)),
  group,
  groupCollapsed: group,
  groupEnd: () => void (margin = margin.slice(2)),
  assert(holds, ...values) {
    if (!holds) log(values.length > 0 ? `Assertion failed: ${format(values)}` : "Assertion failed");
  },
  count(label = "default") {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    log(`${label}: ${counts.get(label)}`);
  },
  countReset: (label = "default") => void counts.delete(label),
  time: (label = "default") => void clocks.set(label, host.now()),
  timeLog,
  timeEnd(label = "default") {
    timeLog(label);
    clocks.delete(label);
  },
};

