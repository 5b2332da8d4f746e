// WeakRef and FinalizationRegistry, on Go's weak pointers and cleanups.

function mustBeObject(target, who) {
  if (Object(target) !== target) throw new TypeError(`${who}: invalid target`);
}

// Made here, so that the closure cannot hold the target that register was given.
const calling = (callback, held) => () => callback(held);

globalThis.WeakRef = class WeakRef {
  #deref;

  constructor(target) {
    mustBeObject(target, "WeakRef");
    this.#deref = host.weaken(target);
  }

  deref() {
    return this.#deref();
  }
};

globalThis.FinalizationRegistry = class FinalizationRegistry {
  #callback;
  #watches = new WeakMap(); // by unregister token

  constructor(callback) {
    if (typeof callback !== "function") throw new TypeError("FinalizationRegistry: cleanup must be callable");
    this.#callback = callback;
  }

  register(target, held, token) {
    mustBeObject(target, "FinalizationRegistry.prototype.register");
    if (target === held) throw new TypeError("FinalizationRegistry.prototype.register: target and holdings must not be same");
    const watch = host.watch(target, calling(this.#callback, held));
    if (token !== undefined) this.#watches.set(token, [...(this.#watches.get(token) ?? []), watch]);
  }

  unregister(token) {
    const watches = this.#watches.get(token) ?? [];
    this.#watches.delete(token);
    return watches.filter((watch) => host.unwatch(watch)).length > 0;
  }
};
