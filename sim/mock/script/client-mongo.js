// MongoDB's driver, and Mongoose.

import { host, MockError } from "./calls.js";
import { chainOf, definedIn, isPlainObject, lastCall } from "./chain.js";
import { conditions, descendingIn, doesBy, mapped } from "./databases.js";
import { withFields } from "./memory.js";
import { mockID } from "./names.js";

/**
 * @typedef {import("./chain.js").Link} Link
 * @typedef {import("./clients.js").Client} Client
 */

/** @param {Link[]} chain */
const collectionOf = (chain) => String(lastCall(chain, "collection model")?.args?.[0] ?? "").toLowerCase();

/** @param {Link[]} chain */
const schemaOf = (chain) => lastCall(chain, "model")?.args?.[1];

/** The keys that a schema and the calls that make indexes declare. @type {(chain: Link[], client: Client) => string[][] | undefined} */
function uniqueKeys(chain, { declarations }) {
  const schema = chainOf(schemaOf(chain))?.at(-1);
  const indexes = declarations.filter((made) => (schema ? made.includes(schema) : collectionOf(made) === collectionOf(chain)));
  const compound = indexes.map((made) => made.at(-1)?.args ?? []).filter(([, options]) => options?.unique);
  const fields = Object.entries(Object(schema?.args?.[0])).filter(([, options]) => isPlainObject(options) && (options.unique || options.index?.unique));
  const keys = [...fields.map(([name]) => [name]), ...compound.map(([key]) => Object.keys(key))];
  return schema || keys.length > 0 ? keys : undefined;
}

/** @param {unknown} update */
function changesIn(update) {
  const { $set, $inc, $push, $addToSet, $unset, $currentDate } = Object(update);
  const plain = Object.entries(definedIn(update)).filter(([name]) => /^[^$\d]/.test(name));
  return {
    ...Object.fromEntries(plain),
    ...definedIn($set),
    ...mapped($inc, ($add) => ({ $add })),
    ...mapped($push, ($push) => ({ $push })),
    ...mapped($addToSet, (item) => [item]),
    ...mapped($unset, () => null),
    ...mapped($currentDate, () => new Date()),
  };
}

/** Returns a document of Mongoose, which can save itself. @type {(row: any, chain: Link[], client: Client, isNew?: boolean) => any} */
function documentOf(row, chain, client, isNew = false) {
  if (Object(row) !== row) return row;
  const schema = schemaOf(chain);
  const self = withFields(row, { _id: row._id ?? mockID });
  /** @type {(name: string, does: "insert" | "update" | "delete") => Promise<unknown>} */
  async function send(name, does) {
    const { _id, ...fields } = self;
    const resource = collectionOf(chain);
    const data = [does === "insert" && _id !== row._id ? fields : { ...self }];
    const kind = does === "insert" ? "write" : "repeatable";
    client.send({ name: `${resource}.${name}`, kind, resource, does, data, unique: uniqueKeys(chain, client), returns: "row" }, host.origin());
    isNew = false;
    return self;
  }
  const methods = {
    save: () => send("save", isNew ? "insert" : "update"),
    deleteOne: () => send("deleteOne", "delete"),
    updateOne: (/** @type {unknown} */ update) => client.standIn(chain).updateOne({ _id: self._id }, update),
    set: (/** @type {any} */ name, /** @type {unknown} */ value) => Object.assign(self, isPlainObject(name) ? name : { [name]: value }),
    toObject: () => self,
    populate: async () => self,
    markModified() {},
    ...schema?.methods,
  };
  const properties = Object.entries({ id: String(self._id), ...methods }).filter(([name]) => !Object.hasOwn(self, name));
  return Object.defineProperties(self, Object.fromEntries(properties.map(([name, value]) => [name, { value, writable: true, configurable: true }])));
}

/** @type {import("./databases.js").Style} */
export const mongo = {
  read(chain, { name, args }, client) {
    const resource = collectionOf(chain);
    const model = chain.slice(0, chain.findLastIndex((link) => link.name === "model" && link.args) + 1);
    const does = args[2]?.upsert ? "upsert" : doesBy(name);
    const hasFilter = does !== "insert" && !/^(aggregate|distinct|bulk)/.test(name);
    const changes = does === "update" || does === "upsert" ? changesIn(args[1]) : {};
    const isMany = /^(find|aggregate|distinct)$/.test(name) || (does === "insert" && Array.isArray(args[0]));
    const givesOld = does === "upsert" && !args[2].new && args[2].returnDocument !== "after";
    const document = (/** @type {unknown} */ row) => (model.length > 0 && !lastCall(chain, "lean") ? documentOf(row, model, client) : row);
    return {
      name: `${resource}.${name}`,
      answerName: `${resource}.${name}${name === "create" && isMany ? ".many" : ""}`,
      resource: /^(aggregate|distinct|bulk)/.test(name) ? undefined : resource,
      where: hasFilter ? conditions(name.includes("ById") ? { _id: args[0] } : args[0]) : [],
      descending: descendingIn(lastCall(chain, "sort")?.args?.[0]),
      does,
      data: does === "insert" ? [args[0]].flat().map(definedIn) : [{ ...args[1]?.$setOnInsert, ...changes }],
      update: changes,
      unique: uniqueKeys(chain, client),
      returns: /count/i.test(name) ? "count" : isMany ? "rows" : "row",
      wrap(answer, count, isNew) {
        if (answer === null && lastCall(chain, "orFail")) throw new MockError("No document was found");
        if (/^(update|delete|replace|bulk)/.test(name) || (does === "insert" && model.length === 0)) {
          const matched = isNew ? 0 : count;
          const inserted = { insertedId: mockID, insertedIds: { 0: mockID }, insertedCount: count };
          const upserted = { upsertedId: isNew ? mockID : null, upsertedCount: Number(isNew) };
          return { acknowledged: true, matchedCount: matched, modifiedCount: matched, deletedCount: count, ...inserted, ...upserted };
        }
        if (givesOld && isNew) return null;
        return Array.isArray(answer) ? answer.map(document) : document(answer);
      },
    };
  },

  property(chain, key, { models }) {
    if (key === "models") return models;
    if ((key === "statics" || key === "methods") && chain.at(-1)?.isNew) return {};
    if (key === "readyState") return 1;
    const statics = chain.at(-1)?.name === "model" ? schemaOf(chain)?.statics : undefined;
    return statics && Object.hasOwn(statics, key) ? statics[key] : undefined;
  },

  call(chain, args, client) {
    const { name, isNew } = chain[chain.length - 1];
    if (isNew && chain.at(-2)?.name === "model") return documentOf(definedIn(args[0]), chain.slice(0, -1), client, true);
    if (name === "index" || name === "createIndex") client.declarations.push(chain);
    return name === "model" ? (client.models[args[0]] ??= client.standIn(chain)) : undefined;
  },
};
