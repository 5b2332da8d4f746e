async function engine(workflow, memo) {
  await workflow((id, fn) => fn());
}
