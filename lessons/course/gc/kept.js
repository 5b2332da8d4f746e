let first;

async function workflow(step) {
  const p = step.run("fetch", fetchData);
  first ??= p; // keeps run 0's promise
  const data = await p;
  await step.run("process", () =>
    data.map((n) => 2 * n),
  );
}

function fetchData() {
  return [1, 2, 3];
}
