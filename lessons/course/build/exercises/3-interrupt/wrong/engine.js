async function engine(workflow, memo) {
  while (!(await enter(workflow, memo)));
}

// Makes one run, and reports whether
// the workflow returned.
async function enter(workflow, memo) {
  let found;
  let returned = false;
  const step = (id, fn) => {
    if (memo.has(id)) return memo.get(id);
    found = async () => memo.set(id, await fn());
    return never;
  };
  await workflow(step);
  returned = true;
  await new Promise((r) => setTimeout(r, 0));
  if (found) await found();
  return returned;
}

const never = new Promise(() => {});
