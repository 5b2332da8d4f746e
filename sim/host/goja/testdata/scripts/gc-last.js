const registry = new FinalizationRegistry((name) => console.log("collected", name, "with no handle left"));
async function hang() {
  const never = new Promise(() => {});
  registry.register(never, "the hung promise");
  await never;
}
process.on("exit", () => console.log("exit"));
hang();
setTimeout(gc);
