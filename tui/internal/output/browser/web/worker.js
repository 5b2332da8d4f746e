// Starts the Go program in a Web Worker. Go's wasm_exec.js comes before this in the same script.

/**
 * What wasm_exec.js defines.
 * @typedef {object} Runtime
 * @property {string[]} argv
 * @property {(status: number) => void} exit
 * @property {{gojs: Record<string, (stack: number) => void>}} importObject
 * @property {(instance: WebAssembly.Instance) => Promise<void>} run
 */
const scope = /** @type {{Go: new () => Runtime, fs: {writeSync: (fd: number, bytes: Uint8Array) => number}, startChild: () => Worker}} */ (
  /** @type {unknown} */ (globalThis)
);

/**
 * @param {string} address
 * @param {WebAssembly.Module} module
 */
function newChild(address, module) {
  const child = new Worker(address);
  child.onerror = (event) => {
    event.preventDefault();
    for (const data of [new TextEncoder().encode(`fatal error: ${event.message}\n`), { status: 2 }]) {
      child.dispatchEvent(new MessageEvent("message", { data }));
    }
  };
  child.postMessage({ module, role: "child" });
  return child;
}

/** @param {{module: WebAssembly.Module, role: string, script: Blob}} order */
async function start({ module, role, script }) {
  const go = new scope.Go();
  go.argv = [role];
  if (role === "child") {
    // The parent reads these as it would read a process's output, exit status and memory.
    scope.fs.writeSync = (_, bytes) => (postMessage(bytes.slice()), bytes.length);
    go.exit = (status) => postMessage({ status });
    const grown = go.importObject.gojs["runtime.resetMemoryDataView"];
    go.importObject.gojs["runtime.resetMemoryDataView"] = (stack) => {
      grown(stack);
      postMessage({ memory: /** @type {WebAssembly.Memory} */ (instance.exports.mem).buffer.byteLength });
    };
  } else {
    const address = URL.createObjectURL(script); // in a folder, a Worker may not use the address that the page made
    scope.startChild = () => newChild(address, module);
    let crashReport = "";
    scope.fs.writeSync = (_, bytes) => ((crashReport += new TextDecoder().decode(bytes)), bytes.length);
    go.exit = () => reportError(new Error(crashReport));
  }
  const instance = await WebAssembly.instantiate(module, go.importObject);
  await go.run(instance);
}

onmessage = ({ data }) => start(data).catch(reportError);
