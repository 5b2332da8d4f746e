// Text to bytes and back: TextEncoder, TextDecoder, atob and btoa.

/** @param {Uint8Array} bytes of UTF-8 */
function lengthOfWholeCharacters(bytes) {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const leadingOnes = Math.clz32(~bytes[bytes.length - back] << 24);
    if (leadingOnes !== 1) return leadingOnes > back && leadingOnes <= 4 ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return new Uint8Array(host.toBytes(String(text), "utf8"));
  }

  /**
   * @param {string} text
   * @param {Uint8Array} destination
   */
  encodeInto(text, destination) {
    const fitting = this.encode(text).subarray(0, destination.length);
    const bytes = fitting.subarray(0, lengthOfWholeCharacters(fitting));
    destination.set(bytes);
    return { read: host.toText(bytes, "utf8").length, written: bytes.length };
  }
}

class TextDecoder {
  #held = new Uint8Array(0); // the start of a character that the next chunk ends
  #begun = false;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    if (!/^\s*utf-?8\s*$/i.test(label)) host.needsNode(`TextDecoder for ${host.inspect(label)}`);
    this.encoding = "utf-8";
    this.fatal = Boolean(fatal);
    this.ignoreBOM = Boolean(ignoreBOM);
  }

  /** @param {ArrayBuffer | ArrayBufferView} input */
  decode(input = new ArrayBuffer(0), { stream = false } = {}) {
    if (!ArrayBuffer.isView(input) && !(input instanceof ArrayBuffer)) {
      throw new TypeError('The "input" argument must be an instance of ArrayBuffer or ArrayBufferView.');
    }
    const all = new Uint8Array(this.#held.length + input.byteLength);
    all.set(this.#held);
    all.set(ArrayBuffer.isView(input) ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength) : new Uint8Array(input), this.#held.length);
    const bytes = all.subarray(0, stream ? lengthOfWholeCharacters(all) : all.length);
    const keepsMark = this.ignoreBOM || this.#begun;
    this.#held = all.slice(bytes.length);
    this.#begun = stream && (this.#begun || bytes.length > 0);
    if (this.fatal && !host.isUTF8(bytes)) throw new TypeError("The encoded data was not valid for encoding utf-8");
    const text = host.toText(bytes, "utf8");
    return keepsMark ? text : text.replace(/^\uFEFF/, "");
  }
}

/** @param {unknown} data */
function btoa(data) {
  const codes = Array.from(String(data), (character) => character.charCodeAt(0));
  if (codes.some((code) => code > 255)) throw new DOMException("Invalid character", "InvalidCharacterError");
  return host.toText(new Uint8Array(codes), "base64");
}

/** @param {unknown} data */
function atob(data) {
  const padded = String(data).replace(/[\t\n\f\r ]/g, "");
  const digits = padded.length % 4 === 0 ? padded.replace(/==?$/, "") : padded;
  if (/[^A-Za-z\d+/]/.test(digits)) throw new DOMException("Invalid character", "InvalidCharacterError");
  if (digits.length % 4 === 1) throw new DOMException("The string to be decoded is not correctly encoded.", "InvalidCharacterError");
  return Array.from(new Uint8Array(host.toBytes(digits, "base64")), (code) => String.fromCharCode(code)).join("");
}

Object.assign(host.provided, { TextEncoder, TextDecoder, atob, btoa });
