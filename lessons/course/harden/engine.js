async function engine(workflow, memo) {
  await workflow(async (id, fn) => {
    if (!memo.has(id)) memo.set(id, await fn());
    return memo.get(id);
  });
}
