const macrotask = () => new Promise((resolve) => setTimeout(resolve, 0));
const collected = [];
const registry = new FinalizationRegistry((id) => collected.push(id));

async function drive(body, pause) {
  const memo = new Map();
  for (let runs = 1; ; runs++) {
    let found = null;
    body({
      run(id, fn) {
        const promise = memo.has(id) ? Promise.resolve(memo.get(id)) : new Promise(() => (found = { id, fn }));
        registry.register(promise, id);
        return promise;
      },
    });
    await pause();
    if (!found) return console.log("done after", runs, [...memo.keys()]);
    memo.set(found.id, await found.fn());
  }
}

async function workflow(step) {
  const data = await step.run("fetch", () => [1, 2, 3]);
  console.log(await step.run("process", () => data.map((n) => n * 2)));
}

async function main() {
  await drive(workflow, macrotask);
  await macrotask();
  gc();
  await macrotask();
  await new Promise(setImmediate);
  console.log(collected.sort());

  await drive(workflow, () => {});
  await drive(async (step) => { await null; await workflow(step); }, () => {});
  await drive((step) => Promise.all(["a", "b", "c"].map((id) => step.run(id, () => id))), macrotask);
  await drive(async (step) => { await new Promise((resolve) => setTimeout(resolve, 300)); await workflow(step); }, macrotask);
}
main();
