// AbortController: the cooperative cancellation that promises got instead.

const abort = Symbol("abort");
const codes = { InvalidCharacterError: 5, TypeMismatchError: 17, AbortError: 20, QuotaExceededError: 22, TimeoutError: 23, DataCloneError: 25 };

class DOMException extends Error {
  constructor(message = "", name = "Error") {
    super(message);
    Object.defineProperties(this, { name: { value: name }, code: { value: codes[name] ?? 0 } });
  }
}
const named = (name, message) => new DOMException(message, name);

class AbortSignal {
  #listeners = new Set();
  #followers = []; // made by any
  aborted = false;
  reason = undefined;

  static abort(reason) {
    const controller = new AbortController();
    controller.abort(reason);
    return controller.signal;
  }

  static any(signals) {
    const any = new AbortSignal();
    for (const signal of signals) {
      if (signal.aborted) any[abort](signal.reason);
      else signal.#followers.push(any);
    }
    return any;
  }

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
    for (const follower of this.#followers) follower[abort](reason);
  }
}

class AbortController {
  signal = new AbortSignal();

  abort(reason = named("AbortError", "This operation was aborted")) {
    this.signal[abort](reason);
  }
}

Object.assign(globalThis, { AbortController, AbortSignal, DOMException });
