// The handles that the timer functions return. The queues are the host's.

class Timeout {
  #id;
  #start;
  #referenced = true;

  constructor(kind, callback, delay, values) {
    if (typeof callback !== "function") {
      throw new TypeError(`The "callback" argument must be of type function. Received ${host.inspect(callback)}`);
    }
    this.#start = () => (this.#id = host.startTimer(kind, () => callback.apply(this, values), Number(delay)));
    this.#start();
  }

  #reference(referenced) {
    this.#referenced = referenced;
    host.refTimer(this.#id, referenced);
    return this;
  }

  ref() {
    return this.#reference(true);
  }

  unref() {
    return this.#reference(false);
  }

  hasRef() {
    return this.#referenced;
  }

  refresh() {
    clear(this);
    this.#start();
    return this.#reference(this.#referenced);
  }

  [Symbol.toPrimitive]() {
    return this.#id;
  }
}

class Immediate extends Timeout {}

function clear(handle) {
  host.stopTimer(Number(handle));
}

Object.assign(globalThis, {
  setTimeout: (callback, delay, ...values) => new Timeout("setTimeout", callback, delay, values),
  setInterval: (callback, delay, ...values) => new Timeout("setInterval", callback, delay, values),
  setImmediate: (callback, ...values) => new Immediate("setImmediate", callback, 0, values),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
});
