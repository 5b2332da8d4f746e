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

/** How many levels of a value are kept. This also cuts off a cycle. */
export const mostDepth = 6;

/**
 * Returns what JSON can keep of a value that the program sent.
 * @param {any} value
 * @returns {unknown}
 */
export function freeze(value, levels = mostDepth) {
  if (value instanceof Date) return { $date: value.toJSON() };
  if (typeof value === "bigint") return Number(value);
  if (typeof value?.toJSON === "function" && !ArrayBuffer.isView(value)) return value.toJSON();
  if (typeof value !== "object" || value === null) return value;
  if (levels < 0 || ArrayBuffer.isView(value) || value.$$typeof) return "…"; // $$typeof marks a React element
  if (Array.isArray(value)) return value.map((item) => freeze(item, levels - 1));
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, freeze(field, levels - 1)]));
}

/** The text that the trace shows for a value. @param {unknown} value */
export const shown = (value) => JSON.stringify(freeze(value), (_, part) => part?.$date ?? part) ?? "";

/** Whether a value, or any part of it, is absent or an empty list. @type {(frozen: unknown) => boolean} */
export function isSparse(frozen) {
  if (frozen === undefined || frozen === null) return true;
  if (Array.isArray(frozen) && frozen.length === 0) return true;
  return typeof frozen === "object" && Object.values(frozen).some(isSparse);
}
