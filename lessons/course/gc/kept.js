let first;

async function workflow(step) {
  const p = step.run("fetch", load);
  first ??= p; // kept forever
  const data = await p;
  await step.run("process", () =>
    data.map((n) => 2 * n),
  );
}

function load() {
  return [1, 2, 3];
}
