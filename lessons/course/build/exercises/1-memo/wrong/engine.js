async function engine(workflow, memo) {
  await workflow(async (id, fn) => {
    if (memo.get(id)) return memo.get(id);
    const value = await fn();
    memo.set(id, value);
    return value;
  });
}
