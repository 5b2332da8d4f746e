/**
 * Loads engine.js, which is a script so that it loads from a folder too.
 * @param {string} starter the source of worker.js
 * @returns {Promise<{script: Blob, module: WebAssembly.Module}>}
 */
async function compileEngine(starter) {
  await new Promise((resolve, reject) => {
    const onerror = () => reject(new Error("engine.js did not load. It must be beside this page"));
    document.head.append(Object.assign(document.createElement("script"), { src: "engine.js", onload: resolve, onerror }));
  });
  const { exec, wasm } = /** @type {{exec: string, wasm: string}} */ (Reflect.get(globalThis, "reentryEngine"));
  Reflect.deleteProperty(globalThis, "reentryEngine");
  const packed = await fetch(`data:;base64,${wasm}`);
  const unpacked = new Response(packed.body?.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": "application/wasm" } });
  const script = new Blob([exec, "\n", starter], { type: "text/javascript" });
  return { script, module: await WebAssembly.compileStreaming(unpacked) };
}

/** @type {ReturnType<typeof compileEngine> | undefined} */
let compiledEngine;

/**
 * Starts the Worker that holds the session, and returns it once it takes requests.
 * @param {string} starter the source of worker.js
 * @returns {Promise<Worker>}
 */
export async function startEngine(starter) {
  compiledEngine ??= compileEngine(starter);
  const { script, module } = await compiledEngine.catch((error) => {
    compiledEngine = undefined;
    throw error;
  });
  const worker = new Worker(URL.createObjectURL(script));
  worker.postMessage({ module, script, role: "page" });
  await new Promise((resolve, reject) => {
    worker.onmessage = resolve;
    worker.onerror = (event) => reject(new Error(event.message ?? "the browser could not start a Web Worker"));
  });
  return worker;
}
