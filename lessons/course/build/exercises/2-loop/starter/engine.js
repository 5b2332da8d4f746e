async function engine(workflow, memo) {
  // TODO: end a run at each new step,
  // and enter again until it returns.
  await workflow(async (id, fn) => {
    if (memo.has(id)) return memo.get(id);
    const value = await fn();
    memo.set(id, value);
    return value;
  });
}
