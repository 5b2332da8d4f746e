// Finds the unique keys of a project's tables, in its Prisma schema and its SQL migrations. An insert that has one can't happen twice.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bare } from "./sql.js";

/** @type {(folder: string, depth: number) => string[]} */
const schemaFiles = (folder, depth) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isFile()) return /\.(prisma|sql)$/.test(entry.name) ? path : [];
    const mayHoldOne = /^(src|lib|server|packages|db|database|prisma|supabase|drizzle|sql|schemas?|migrations?|\d+_.*)$/.test(entry.name);
    return entry.isDirectory() && mayHoldOne && depth > 0 ? schemaFiles(path, depth - 1) : [];
  });

/** @param {string} project */
export function uniqueKeys(project) {
  /** @type {Record<string, string[][]>} */
  const keys = {};
  /** @type {(table: string, columns: string) => void} */
  const add = (table, columns) => {
    const [known, key] = [(keys[bare(table).toLowerCase()] ??= []), columns.split(",").map(bare)];
    if (String(key) !== "id" && !known.some((other) => String(other) === String(key))) known.push(key);
  };
  for (const path of schemaFiles(project, 5)) {
    const text = readFileSync(path, "utf8").replace(/(--|\/\/).*/g, "");
    for (const [, model, body] of text.matchAll(/^\s*model (\w+) \{([^]*?)^\s*\}/gm)) {
      for (const [, field, fields] of body.matchAll(/^\s*(\w+) .*@(?:id|unique)\b|@@(?:id|unique)\(.*?\[(.*?)\]/gm)) add(model, field ?? fields);
    }
    for (const [, table, body] of text.matchAll(/\b(?:create|alter) table (?:if (?:not )?exists |only )*([\w."]+)([^;]*)/gi)) {
      for (const [, columns] of body.matchAll(/\b(?:unique|primary key)\s*\(([^()]*)\)/gi)) add(table, columns);
      for (const [, column] of body.matchAll(/(?:[(,]|add column(?: if not exists)?)\s*(?!constraint)([\w"]+) [^,]*?\b(?:unique|primary key)\b(?!\s*\()/gi)) add(table, column);
    }
    for (const [, table, columns] of text.matchAll(/\bcreate unique index[^;]*?\son\s+([\w."]+)[^(;]*\(([^()]*)\)/gi)) add(table, columns);
  }
  return Object.fromEntries(Object.entries(keys).filter(([, all]) => all.length > 0));
}
