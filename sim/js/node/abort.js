// AbortController: the cooperative cancellation that promises got instead.

const abort = Symbol("abort");

class DOMException extends Error {
  constructor(message = "", name = "Error") {
    super(message);
    Object.defineProperties(this, { name: { value: name }, code: { value: { AbortError: 20, TimeoutError: 23 }[name] ?? 0 } });
  }
}
const named = (name, message) => new DOMException(message, name);

class AbortSignal {
  #listeners = new Set();
  aborted = false;
  reason = undefined;

  static timeout(delay) {
    const signal = new AbortSignal();
    setTimeout(() => signal[abort](named("TimeoutError", "The operation was aborted due to timeout")), delay).unref();
    return signal;
  }

  addEventListener(type, listener) {
    if (type === "abort") this.#listeners.add(listener);
  }

  removeEventListener(type, listener) {
    if (type === "abort") this.#listeners.delete(listener);
  }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  [abort](reason) {
    if (this.aborted) return;
    Object.assign(this, { aborted: true, reason });
    for (const listener of [this.onabort, ...this.#listeners]) listener?.call(this, { type: "abort", target: this });
  }
}
host.refuse(AbortSignal, "AbortSignal.", "any abort");

class AbortController {
  signal = new AbortSignal();

  abort(reason = named("AbortError", "This operation was aborted")) {
    this.signal[abort](reason);
  }
}

Object.assign(globalThis, { AbortController, AbortSignal, DOMException });
