const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const collected = [];
const registry = new FinalizationRegistry((name) => collected.push(name));
const kept = {};
const token = {};
function make() {
  registry.register({}, "dropped");
  registry.register(kept, "kept");
  registry.register({}, "unregistered", token);
  return new WeakRef({ alive: true });
}
async function main() {
  const ref = make();
  console.log(registry.unregister(token), registry.unregister(token));
  gc();
  console.log("in the same job:", ref.deref());
  await sleep(1);
  globalThis.gc();
  global.gc();
  await sleep(1);
  await new Promise(setImmediate);
  console.log("later:", ref.deref(), collected, kept);
}
main();
