// The random values of crypto.

const mostBytes = 65536;

const crypto = {
  /** @param {unknown} array */
  getRandomValues(array) {
    if (!ArrayBuffer.isView(array) || [DataView, Float32Array, Float64Array].some((type) => array instanceof type)) {
      throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
    }
    if (array.byteLength > mostBytes) throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
    new Uint8Array(array.buffer, array.byteOffset).set(new Uint8Array(host.randomBytes(array.byteLength)));
    return array;
  },

  randomUUID() {
    const bytes = new Uint8Array(host.randomBytes(16));
    bytes[6] = (bytes[6] & 0x0f) | 0x40; // version 4
    bytes[8] = (bytes[8] & 0x3f) | 0x80; // the standard variant
    return host.toText(bytes, "hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  },
};
host.lacks(crypto, "crypto.", "subtle");

Object.assign(host.provided, { crypto });
