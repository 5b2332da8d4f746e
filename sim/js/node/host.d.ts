/** What the files in this folder share with each other and with Go, as far as the typed ones use it. */
declare const host: {
  // From Go.
  effect(name: string, key: string): void;
  request(line: string): void;
  unsupported(text: string): void;

  // From the other files.
  inspect(value: unknown): string;
  decode(json: string): unknown;
  refuse(object: object, prefix: string, names: string): void;

  // For Go.
  runOptions(given: unknown, fn: unknown): { id: string; retries: number; backoff: number };
  newStepObject(
    run: (id: unknown, fn: unknown) => unknown,
    wait: (id: string, milliseconds: number, event: string) => unknown,
    input: string,
  ): object;
  newCancelledError(message: string): Error;
  classesOf(thrown: unknown): string[];
};
