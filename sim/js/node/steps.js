// What the driver needs done in JavaScript.

const { parse, stringify } = JSON;

host.newError = (message) => new Error(message);
host.newInterrupt = () => Object.assign(new Error("the run was interrupted"), { name: "Interrupt" });

host.whenSettled = (value, returned, threw) => {
  if (typeof value?.then === "function") Promise.resolve(value).then(returned, threw);
  else returned(value);
};

// lossOf names a value that would not come back from JSON as it went in.
function lossOf(value) {
  if (typeof value === "function" || typeof value === "symbol") return `a ${typeof value}`;
  if (typeof value === "number") return Number.isFinite(value) ? "" : String(value);
  if (typeof value !== "object" || value === null) return "";
  const plain = [Object.prototype, Array.prototype, null].includes(Object.getPrototypeOf(value));
  return plain ? "" : `an instance of ${value.constructor?.name || "a class"}`;
}

host.lossOf = lossOf;

host.encode = (result) => {
  let lost = "";
  function watch(key, value) {
    lost ||= Array.isArray(this) && value === undefined ? "undefined in an array" : lossOf(this[key]);
    return value;
  }
  try {
    return { json: stringify(result, watch) ?? "null", lost };
  } catch (error) {
    return { failure: host.message(error) };
  }
};

host.decode = (json) => parse(json || "null");

// preview gives the workflow's own result, which is shown and never saved.
host.preview = (result) => {
  try {
    return stringify(result) ?? "";
  } catch {
    return stringify(host.inspect(result));
  }
};
