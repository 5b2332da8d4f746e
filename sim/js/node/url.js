// URL, on Go's parser of the standard, and the URLSearchParams of goja_nodejs.

const { URLSearchParams } = host.urlModule();
const custom = Symbol.for("nodejs.util.inspect.custom");
const shown = "href origin protocol username password host hostname port pathname search searchParams hash".split(" ");

/** @param {string} text */
const formEncoded = (text) =>
  encodeURIComponent(text).replace(/%20|[!'()~]/g, (found) => (found === "%20" ? "+" : `%${found.charCodeAt(0).toString(16).toUpperCase()}`));

// goja_nodejs gives a callback the name before the value, and leaves a + that would be read as a space.
/** @param {(value: string, name: string, params: InstanceType<typeof URLSearchParams>) => void} callback @param {unknown} [self] */
URLSearchParams.prototype.forEach = function (callback, self) {
  for (const [name, value] of this) callback.call(self, value, name, this);
};
URLSearchParams.prototype.toString = function () {
  return [...this].map((pair) => pair.map(formEncoded).join("=")).join("&");
};

/** @param {unknown} url @param {unknown} [base] */
const partsOf = (url, base = "") => host.parseURL(String(url), String(base));

/** @param {unknown} url @param {unknown} [base] */
function validPartsOf(url, base) {
  const parts = partsOf(url, base);
  if (!parts) throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input: String(url) });
  return parts;
}

class URL {
  #parts;
  #params = new URLSearchParams();
  #query = ""; // what #params came to when it last agreed with #parts

  /** @param {unknown} url @param {unknown} [base] */
  constructor(url, base) {
    this.#parts = validPartsOf(url, base);
    this.#fillParams();
  }

  /** @param {unknown} url @param {unknown} [base] */
  static canParse(url, base) {
    return partsOf(url, base) !== null;
  }

  /** @param {unknown} url @param {unknown} [base] */
  static parse(url, base) {
    return URL.canParse(url, base) ? new URL(url, base) : null;
  }

  #fillParams() {
    for (const name of [...this.#params.keys()]) this.#params.delete(name);
    new URLSearchParams(this.#parts.search()).forEach((value, name) => this.#params.append(name, value));
    this.#query = String(this.#params);
  }

  #current() {
    const query = String(this.#params);
    if (query !== this.#query) this.#parts.setSearch((this.#query = query));
    return this.#parts;
  }

  static {
    for (const part of shown.filter((name) => name !== "origin" && name !== "searchParams")) {
      Object.defineProperty(this.prototype, part, {
        enumerable: true,
        /** @this {URL} */
        get() {
          return this.#current()[part]();
        },
        /** @this {URL} @param {unknown} value */
        set(value) {
          if (part === "href") this.#parts = validPartsOf(value);
          else this.#current()[`set${part[0].toUpperCase()}${part.slice(1)}`](String(value));
          this.#fillParams();
        },
      });
    }
  }

  get origin() {
    return /^(https?|wss?|ftp):$/.test(this.#parts.protocol()) ? `${this.#parts.protocol()}//${this.#parts.host()}` : "null";
  }

  get searchParams() {
    return this.#params;
  }

  toString() {
    return this.#current().href();
  }

  toJSON() {
    return this.#current().href();
  }
}

/** @this {object} */
function showURL() {
  return `URL ${host.inspect(Object.fromEntries(shown.map((part) => [part, Reflect.get(this, part)])))}`;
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
host.lacks(URL, "URL.", "createObjectURL revokeObjectURL");

Object.assign(host.provided, { URL, URLSearchParams });
