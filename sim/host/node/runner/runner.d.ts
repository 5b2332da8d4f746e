// What the script that starts the runner gives it.

/** Begins each message to Go, and sets it off from output. */
declare const marker: string;

/** Node's own import(). */
declare function nativeImport(url: string, isJSON?: boolean): Promise<Record<string, unknown>>;
