// URL and URLSearchParams: those of goja_nodejs, with what they leave out.

const { URL, URLSearchParams } = host.urlModule();
const custom = Symbol.for("nodejs.util.inspect.custom");
const parts = "href origin protocol username password host hostname port pathname search searchParams hash".split(" ");

/** @param {[url: string, base?: string]} given */
function parse(...given) {
  try {
    return new URL(...given);
  } catch {
    return null;
  }
}

/** @this {object} */
function showURL() {
  return `URL ${host.inspect(Object.fromEntries(parts.map((part) => [part, Reflect.get(this, part)])))}`;
}

/** @this {InstanceType<typeof URLSearchParams>} */
function showParams() {
  /** @type {string[]} */
  const pairs = [];
  this.forEach((value, name) => pairs.push(`${host.inspect(name)} => ${host.inspect(value)}`));
  return pairs.length ? `URLSearchParams { ${pairs.join(", ")} }` : "URLSearchParams {}";
}

for (const [name, type, show] of /** @type {const} */ ([["URL", URL, showURL], ["URLSearchParams", URLSearchParams, showParams]])) {
  Object.defineProperty(type, "name", { value: name });
  Object.defineProperties(type.prototype, { [custom]: { value: show }, [Symbol.toStringTag]: { value: name } });
}
Object.assign(URL, { parse, canParse: (/** @type {[string, string?]} */ ...given) => parse(...given) !== null });
host.lacks(URL, "URL.", "createObjectURL revokeObjectURL");

Object.assign(host.provided, { URL, URLSearchParams });
