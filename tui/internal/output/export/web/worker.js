// Starts the Go program in a Web Worker. Go's wasm_exec.js comes before this in the same script.

/**
 * What wasm_exec.js defines.
 * @typedef {object} Runtime
 * @property {string[]} argv
 * @property {(status: number) => void} exit
 * @property {{gojs: Record<string, (stack: number) => void>}} importObject
 * @property {(instance: WebAssembly.Instance) => Promise<void>} run
 */

/**
 * @typedef {object} Scope
 * @property {new () => Runtime} Go
 * @property {{writeSync: (fd: number, bytes: Uint8Array) => number}} fs
 * @property {() => Worker} startChild for the Go program
 * @property {() => Uint8Array} takeOutput likewise
 */
const scope = /** @type {Scope} */ (/** @type {unknown} */ (globalThis));

/** @type {Uint8Array[]} */
const output = [];

/** Returns what the Go runtime has written to standard output, which is a dump of its heap. */
function takeWritten() {
  const all = new Uint8Array(output.reduce((size, chunk) => size + chunk.length, 0));
  output.splice(0).reduce((at, chunk) => (all.set(chunk, at), at + chunk.length), 0);
  return all;
}

/**
 * @param {string} address
 * @param {WebAssembly.Module} module
 */
function newChild(address, module) {
  const child = new Worker(address);
  child.onerror = (event) => { // the browser's own limit, such as on its stack, which the page reports
    event.preventDefault();
    reportError(event.message ?? "the browser could not start a Web Worker");
  };
  child.postMessage({ module, role: "child" });
  return child;
}

/** @param {{module: WebAssembly.Module, role: string, script: Blob}} order */
async function start({ module, role, script }) {
  const go = new scope.Go();
  go.argv = [role];
  if (role === "child") {
    scope.takeOutput = takeWritten;
    // The parent reads these as it would read a process's crash report, exit status and memory.
    scope.fs.writeSync = (fd, bytes) => {
      if (fd === 1) output.push(bytes.slice());
      else postMessage(bytes.slice());
      return bytes.length;
    };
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
