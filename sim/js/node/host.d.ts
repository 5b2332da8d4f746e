/** What the files in this folder share with each other and with Go, as far as the typed ones use it. */
declare const host: {
  // From Go.
  effect(name: string, key: string): void;
  request(method: string, url: string, body: string, headers: Record<string, string>): [status: number, body: string, error: string];
  unsupported(text: string): void;
  needsNode(what: string): void;
  lacks(object: object, prefix: string, names: string): void;
  urlModule(): { URLSearchParams: typeof URLSearchParams };
  /** The result has the methods of Go's url.Url, such as search and setSearch. */
  parseURL(url: string, base: string): Record<string, (value?: string) => string> | null;
  toBytes(text: string, encoding: "utf8" | "base64"): ArrayBuffer;
  toText(bytes: Uint8Array, encoding: "utf8" | "base64" | "hex"): string;
  isUTF8(bytes: Uint8Array): boolean;
  randomBytes(count: number): ArrayBuffer;
  /** The name of the built-in class that an object is made by, such as "Map" or "Proxy". It runs no code. */
  builtInClass(object: object): string;
  promiseState(promise: object): [pendingFulfilledOrRejected: 0 | 1 | 2, result: unknown];

  // From Node, which has no promiseState.
  insidePromise?(promise: object, showResult: (result: unknown) => string): string;

  // From the other files.
  inspect(value: unknown): string;
  decode(json: string): unknown;
  refuse(object: object, prefix: string, names: string): void;

  // For Go.
  provided: object;
  glance(value: unknown): string;
  ownValue(object: unknown, key: PropertyKey): unknown;
  runOptions(given: unknown, fn: unknown): { id: string; retries: number; backoff: number };
  newStepObject(
    run: (id: unknown, fn: unknown) => unknown,
    wait: (id: string, milliseconds: number, event: string) => unknown,
    input: string,
  ): object;
  newCancelledError(message: string): Error;
  tryEngine(engine: unknown, judge: Judge, stages: object[][], starts: number, catches: boolean): Promise<void>;
  classesOf(thrown: unknown): string[];
};

/** What watches a learner's engine. Values are given to it as text. */
interface Judge {
  enter(): number;
  ask(run: number, planned: object): JudgedCall;
  load(key: string): [value: number, found: boolean];
  save(key: string, value: string): void;
  pause(run: number): number;
  returned(run: number): void;
  ended(): void;
}

/** One call of the engine's step. */
interface JudgedCall {
  id: string;
  value: number;
  track(promise: Promise<void>): void;
  began(): void;
  ended(): void;
  answered(value: string): void;
  threw(): void;
  caught(thrown: string): void;
}
