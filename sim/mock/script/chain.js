// A mocked package's exports are stand-ins, which record each property and call that leads from them.

import { isProxy } from "./learn.js";

/**
 * @typedef {object} Link
 * @property {string} name
 * @property {any[]} [args] if it was called
 * @property {boolean} [isNew]
 */

export const chainKey = Symbol("chain");

/** @type {(value: any) => Link[] | undefined} */
export const chainOf = (value) => (typeof value === "function" ? value[chainKey] : undefined);

/** @type {(chain: Link[], names: string) => Link | undefined} */
export const lastCall = (chain, names) => chain.findLast((link) => link.args && names.split(" ").includes(link.name));

/** @param {any} value */
export const isPlainObject = (value) => Object(value) === value && !chainOf(value) && !isProxy(value) && value.constructor === Object;

/** Returns the row with no undefined field, as a client would send it. @param {any} row */
export const definedIn = (row) => Object.fromEntries(Object.entries(Object(row)).filter(([, value]) => value !== undefined));
