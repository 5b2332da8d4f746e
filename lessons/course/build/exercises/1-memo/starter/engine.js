async function engine(workflow, memo) {
  await workflow(async (id, fn) => {
    // TODO: run each step only once.
    return fn();
  });
}
