// Reads a project's Prisma schema and SQL migrations, for its enums and its unique keys. An insert that has such a key can't happen twice.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { bare } from "./sql.js";

const schemaFolder = /^(src|app|lib|server|packages|db|database|prisma|models|supabase|drizzle|sql|scripts|schemas?|migrations?|\d+_.*)$/;

/** @type {(folder: string, depth: number) => string[]} */
function schemaFiles(folder, depth) {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isFile()) return /\.(prisma|sql)$/.test(entry.name) ? path : [];
    return entry.isDirectory() && schemaFolder.test(entry.name) && depth > 0 ? schemaFiles(path, depth - 1) : [];
  });
}

/** @type {Map<string, string>} */
const schemas = new Map();

/** The folders at or above this one that have a package.json, up to the repository's root. @type {(folder: string) => string[]} */
function projectsAround(folder) {
  const own = existsSync(join(folder, "package.json")) ? [folder] : [];
  return existsSync(join(folder, ".git")) || folder === dirname(folder) ? own : [...own, ...projectsAround(dirname(folder))];
}

/** All the schema files of a program's project as one text, without comments. @param {string} file */
function schemaOf(file) {
  if (!schemas.has(file)) {
    const paths = new Set([dirname(file), ...projectsAround(dirname(file))].flatMap((folder) => schemaFiles(folder, 5)));
    const texts = Array.from(paths, (path) => readFileSync(path, "utf8").replace(/(--|(?<!:)\/\/).*/g, ""));
    schemas.set(file, texts.join("\n;\n"));
  }
  return String(schemas.get(file));
}

/** @param {string} file */
export function prismaEnums(file) {
  const valuesIn = (/** @type {string} */ body) => Object.fromEntries((body.replace(/@.*/g, "").match(/\w+/g) ?? []).map((name) => [name, name]));
  return new Map(Array.from(schemaOf(file).matchAll(/^\s*enum\s+(\w+)\s*\{([^}]*)\}/gm), ([, name, body]) => [name, valuesIn(body)]));
}

/** A list of columns, which may have parentheses of its own, as `lower(email)` does. */
const columnList = String.raw`\(((?:[^()]|\([^()]*\))*)\)`;
const tableStatement = /\b(?:create|alter)\s+table\s+(?:if\s+(?:not\s+)?exists\s+|only\s+)*([\w."`]+)([^;]*)/gi;
const tableKey = RegExp(String.raw`\b(?:unique(?:\s+(?:key|index)(?:\s+\S+)?|\s+nulls not distinct)?|primary\s+key)\s*${columnList}`, "gi");
const columnKey = /(?:[(,]|\badd\s+column(?: if not exists)?)\s*(?!constraint|unique|primary)([\w"`]+)\s(?:[^,(]|\([^()]*\))*?\b(?:unique|primary\s+key)\b/gi;
const uniqueIndex = RegExp(String.raw`\bcreate\s+unique\s+index[^;]*?\son\s+([\w."\x60]+)[^(;]*${columnList}`, "gi");

/** Returns the keys of each table that is declared, besides `id`. @param {string} file */
export function uniqueKeys(file) {
  /** @type {Record<string, string[][]>} */
  const keys = Object.create(null);
  /** @type {(table: string, columns?: string) => void} */
  const add = (table, columns = "id") => {
    const known = (keys[bare(table).toLowerCase()] ??= []);
    const key = columns.replace(/\(\w+:[^)]*\)/g, "").split(",").map((column) => /(\w+)\W*(?:\s(?:asc|desc)\b.*)?$/i.exec(column.trim())?.[1] ?? "");
    if (String(key) !== "id" && !known.some((other) => String(other) === String(key))) known.push(key);
  };
  const text = schemaOf(file);
  for (const [, model, body] of text.matchAll(/^\s*model\s+(\w+)\s*\{([^]*?)^\s*\}/gm)) {
    add(model);
    for (const [, field, fields] of body.matchAll(/^\s*(\w+)\s.*@(?:id|unique)\b|@@(?:id|unique)\([^[]*\[([^\]]*)\]/gm)) add(model, field ?? fields);
  }
  for (const [, table, body] of text.matchAll(tableStatement)) {
    add(table);
    for (const [, columns] of [...body.matchAll(tableKey), ...body.matchAll(columnKey)]) add(table, columns);
  }
  for (const [, table, columns] of text.matchAll(uniqueIndex)) add(table, columns);
  return { ...keys };
}
