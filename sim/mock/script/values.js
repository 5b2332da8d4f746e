// Values as JSON: the form that a file of mocks and the memory of writes have.

/**
 * Returns a new copy of a frozen value, with its dates and methods.
 * @param {any} frozen
 * @returns {any}
 */
export function thaw(frozen) {
  if (typeof frozen !== "object" || frozen === null) return frozen;
  if (Array.isArray(frozen)) return frozen.map(thaw);
  if ("$date" in frozen) return new Date(frozen.$date);
  if ("$function" in frozen) return () => thaw(frozen.$function);
  const properties = Object.entries(frozen).map(([name, field]) => {
    const value = thaw(field);
    return [name, { value, enumerable: typeof value !== "function", writable: true, configurable: true }];
  });
  return Object.defineProperties({}, Object.fromEntries(properties));
}

/**
 * Returns what JSON can keep of a value that the program sent.
 * @param {any} value
 * @returns {unknown}
 */
export function freeze(value, depth = 0) {
  if (value instanceof Date) return { $date: value.toJSON() };
  if (typeof value === "bigint") return Number(value);
  if (typeof value?.toJSON === "function" && !ArrayBuffer.isView(value)) return value.toJSON();
  if (typeof value !== "object" || value === null) return value;
  if (depth > 6 || ArrayBuffer.isView(value) || value.$$typeof) return "…";
  if (Array.isArray(value)) return value.map((item) => freeze(item, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, freeze(field, depth + 1)]));
}

/** The text that the trace shows for a value. @param {unknown} value */
export const shown = (value) => JSON.stringify(freeze(value), (_, part) => part?.$date ?? part) ?? "";

/** @type {(frozen: unknown) => boolean} */
export const isSparse = (frozen) =>
  frozen === undefined || frozen === null || (typeof frozen === "object" && (Array.isArray(frozen) && frozen.length === 0 ? true : Object.values(frozen).some(isSparse)));
