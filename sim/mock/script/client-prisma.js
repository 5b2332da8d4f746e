// Prisma Client.

import { MockError } from "./calls.js";
import { definedIn, isPlainObject } from "./chain.js";
import { readStatement } from "./client-sql.js";
import { conditions, descendingIn, doesBy, mapped } from "./databases.js";
import { prismaEnums } from "./unique.js";

const relationWrites = /^(create|createMany|connect|connectOrCreate|disconnect|upsert|update|updateMany|delete|deleteMany)$/;

/** @param {any} value */
function change(value) {
  if (!isPlainObject(value)) return value;
  if (Object.keys(value).some((name) => relationWrites.test(name))) return undefined;
  if ("increment" in value || "decrement" in value) return { $add: value.increment ?? -value.decrement };
  if ("push" in value) return { $push: value.push };
  return "set" in value ? value.set : value;
}

/** A relation that is connected by ID sets the column that is usually named after it. @param {unknown} data */
function rowOf(data) {
  const connected = Object.entries(definedIn(data)).map(([name, value]) => [`${name}Id`, isPlainObject(value) ? value.connect?.id : undefined]);
  return { ...definedIn(Object.fromEntries(connected)), ...mapped(data, change) };
}

/** @type {import("./databases.js").Style} */
export const prisma = {
  read(chain, method) {
    const { name, args } = method;
    if (name.startsWith("$")) return readStatement(args, (rows, count) => (name.startsWith("$execute") ? count : rows));
    const model = chain[chain.indexOf(method) - 1]?.name;
    const { where, data, create, update, skipDuplicates, orderBy } = Object(args[0]);
    return {
      name: `${model}.${name}`,
      resource: /^aggregate|^groupBy$/.test(name) ? undefined : model,
      where: conditions(where),
      descending: descendingIn(orderBy),
      does: doesBy(name),
      data: [data ?? create ?? {}].flat().map(rowOf),
      update: update && rowOf(update),
      ...(skipDuplicates && { kind: "repeatable", skipsConflicts: true }),
      returns: name === "count" ? "count" : /Many|groupBy|Raw/.test(name) ? "rows" : "row",
      wrap(answer, count) {
        if (answer === null && /OrThrow$|^(update|delete)$/.test(name)) throw new MockError(`No ${model} was found`, "P2025");
        return /^(create|update|delete)Many$/.test(name) ? { count } : answer;
      },
    };
  },

  property(chain, key, { file }) {
    const owner = chain.at(-1)?.name ?? "";
    for (const { name, args } of chain.toReversed()) {
      const { model, client } = name === "$extends" && isPlainObject(args?.[0]) ? Object(args?.[0]) : Object();
      const methods = chain.at(-1)?.args ? { ...client } : { ...model?.$allModels, ...model?.[owner] };
      if (Object.hasOwn(methods, key)) return methods[key];
    }
    if (chain.some(({ name, args }) => args || !/^(\$Enums|[A-Z]\w*)$/.test(name))) return undefined;
    if (owner === "" || owner === "$Enums") return prismaEnums(file).get(key);
    // An enum that no schema here declares. Its values are its keys.
    const isValue = !/^Prisma(Client)?$/.test(owner) && (/^[A-Z][A-Z\d_]*$/.test(key) || !/^(Decimal|\w*Error|prototype)$/.test(owner));
    return isValue && key !== "prototype" ? key : undefined;
  },
};
