// What the search has learned about each mock value, and the values that it can try instead.

import { isID, isList, isSetback, isTime, isUsuallyAbsent, kindFor, mayHoldJSON, otherID, textFor } from "./names.js";

/** @typedef {"object" | "array" | "function" | "string" | "number" | "boolean" | "date" | "json"} Kind */

/**
 * An Option is one thing that a value can be: a fixed value, or a value of some kind.
 * @typedef {{ value: unknown } | { kind: Kind | undefined, count?: number }} Option
 * @typedef {Map<Shape, Option>} Choices
 */

/** It grows with all that is learned, so that a run which learned something can be repeated. */
export const knowledge = { size: 0 };

const hour = 3_600_000;
const mostLiterals = 12;

/** The simulation starts on the hour, so the result is the same in every search. */
const hoursFromNow = (/** @type {number} */ hours) => new Date((Math.floor(Date.now() / hour) + hours) * hour).toISOString();

/** In hours from now. A time is 10 days away by default, and the search also tries the others. */
const usualHours = 240;
const otherHours = [usualHours, -400 * 24, 0, 24, 72, -25];
const otherNumbers = [0, 100, 1_000_000, 2];

const timeZones = Array.from({ length: 24 }, (_, i) => `Etc/GMT${i < 12 ? "-" : "+"}${Math.abs(i - 12)}`);

/** @type {Shape[]} */
export let shapes = [];

export function forgetShapes() {
  shapes = [];
}

/** A Shape is one place in an answer or in the input, such as the email of a user that a query returns. */
export class Shape {
  /** @type {Kind | undefined} */
  kind;
  /** @type {Map<string, Shape>} */
  fields = new Map();
  /** The values that the code compares it with. The first is the default. @type {unknown[]} */
  literals = [];
  /** Further options, by their JSON. @type {Map<string, Option>} */
  extras = new Map();
  /** What the user gave for it. @type {{ value: unknown } | undefined} */
  given;
  /** @type {Shape | undefined} */
  #inner;
  /** Whether the code uses something that both strings and arrays have. */
  hasLength = false;
  isItem = false;

  /**
   * @param {string} name
   * @param {boolean} [absent] whether it is absent by default
   */
  constructor(name, absent = isUsuallyAbsent(name)) {
    this.name = name;
    this.absent = absent;
    this.number = shapes.push(this) - 1;
  }

  /** An array's item, a function's result, or the value in JSON text. @returns {Shape} */
  get inner() {
    const isItem = this.likelyKind === "array";
    return (this.#inner ??= Object.assign(new Shape(isItem ? this.name.replace(/s$|^data$/, "") : this.name, false), { isItem }));
  }

  /** @param {string} name */
  field(name) {
    let field = this.fields.get(name);
    if (!field) {
      field = new Shape(name, this.given ? true : undefined);
      const given = Object(this.given?.value);
      if (Object.hasOwn(given, name)) field.give(given[name]);
      this.fields.set(name, field);
    }
    return field;
  }

  /** @param {unknown} value stays as it is, but an object may gain fields */
  give(value) {
    this.given = { value };
    this.absent = false;
    if (value?.constructor !== Object) return;
    this.kind = "object";
    Object.keys(value).forEach((name) => this.field(name));
  }

  get isFixed() {
    return this.given !== undefined && this.kind !== "object";
  }

  /** @param {Kind} kind replaces a known kind only if forced */
  learn(kind, forced = false) {
    if (this.isFixed || this.kind === kind || (this.kind && !forced)) return;
    this.kind = kind;
    knowledge.size++;
  }

  /** @param {unknown} literal becomes the default if it is the first, or forced */
  compareWith(literal, forced = false) {
    if (typeof literal === "boolean") return this.learn("boolean");
    if (typeof literal === "number" && !forced) {
      this.learn("number");
      return this.offer({ value: literal });
    }
    if (this.isFixed || literal === "" || this.literals[0] === literal) return;
    if (!forced && (this.literals.includes(literal) || this.literals.length >= mostLiterals)) return;
    if (!forced && this.literals.length === 0 && isSetback(String(literal))) this.literals.push(textFor(this.name));
    this.literals[forced ? "unshift" : "push"](literal);
    knowledge.size++;
  }

  /** @param {Option} option */
  offer(option) {
    if (this.extras.size < mostLiterals) this.extras.set(JSON.stringify(option), option);
  }

  /** @returns {Kind} the kind that it is frozen as */
  get likelyKind() {
    if (this.kind) return this.kind;
    if (this.name === "" || this.name === "data") return this.hasLength ? "array" : "object"; // a whole answer has no name
    const kind = this.hasLength ? "string" : kindFor(this.name);
    return kind === "string" && isList(this.name) && this.literals.length === 0 ? "array" : kind;
  }

  /** The value that it has if it is a string, a number, a boolean or a date. @param {Kind} kind */
  primitive(kind) {
    if (kind === "number") return 1;
    if (kind === "boolean") return true;
    if (kind !== "date" && !isTime(this.name)) return textFor(this.name);
    return hoursFromNow(/expir|until|scheduled|_end|deadline/i.test(this.name) ? usualHours : -usualHours);
  }

  /**
   * @param {Choices} choices
   * @returns {Option}
   */
  optionIn(choices) {
    if (this.isFixed) return { value: this.given?.value };
    return choices.get(this) ?? (this.absent ? { value: undefined } : this.#present);
  }

  /** @returns {Option} */
  get #present() {
    if (this.literals.length > 0) return { value: this.literals[0] };
    return { kind: this.kind ?? (isID(this.name) ? "string" : undefined) };
  }

  /** @returns {Option[]} what is worth trying, the likeliest first */
  get options() {
    if (this.given) return [];
    const kind = this.likelyKind;
    /** @type {unknown[]} */
    const values = this.literals.length > 0 ? [...new Set([...this.literals, textFor(this.name)])] : [];
    if (!this.isItem) values.push(kind === "boolean" ? false : kind === "array" ? [] : null);
    if (kind === "number") values.push(...otherNumbers);
    if (kind === "date" || isTime(this.name)) values.push(...otherHours.map(hoursFromNow));
    if (isID(this.name)) values.push(otherID);
    if (textFor(this.name) === "UTC") values.push(...timeZones);
    /** @type {Option[]} */
    const options = [this.#present, ...values.map((value) => ({ value }))];
    options.splice(this.name === "" ? 2 : 1, 0, ...this.extras.values()); // a whole answer's extras are failures, so null comes first
    if (kind === "array") options.push({ kind, count: 2 });
    if (kind === "string" && mayHoldJSON(this.name)) options.push({ kind: "json" }, { kind: "json", count: 1 });
    if (!this.kind && kind === "string" && !isID(this.name)) options.push({ kind: "number" }, { kind: "date" });
    return kind === "function" ? [] : options;
  }

  /**
   * Returns the value as JSON, in the form that a file of mocks has.
   * @param {Choices} choices
   * @returns {unknown}
   */
  freeze(choices) {
    let option = this.optionIn(choices);
    if ("kind" in option && !option.kind) option = this.#present; // the search may have learned more since
    if ("value" in option) return this.kind === "date" && typeof option.value === "string" ? { $date: option.value } : option.value;
    const kind = option.kind ?? this.likelyKind;
    switch (kind) {
      case "object":
        return Object.fromEntries([...this.fields].map(([name, field]) => [name, field.freeze(choices)]));
      case "array":
        return Array(option.count ?? 1).fill(this.inner.freeze(choices));
      case "function":
        return { $function: this.inner.freeze(choices) };
      case "json":
        return JSON.stringify(option.count ? [this.inner.freeze(choices)] : this.inner.freeze(choices));
      case "date":
        return { $date: this.primitive(kind) };
    }
    return this.primitive(kind);
  }
}
