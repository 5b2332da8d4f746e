async function engine(workflow, memo) {
  while (!(await enter(workflow, memo)));
}

// Makes one run, and reports whether
// the workflow returned.
async function enter(workflow, memo) {
  // TODO: no stopped run is ever collected.
  const seen = new Map();
  const found = [];
  let returned = false;
  const step = (id, fn) => {
    seen.set(id, (seen.get(id) ?? 0) + 1);
    const key = `${id}#${seen.get(id)}`;
    if (memo.has(key)) return memo.get(key);
    found.push(async () => memo.set(key, await fn()));
    return never;
  };
  workflow(step).then(() => (returned = true));
  await new Promise((r) => setTimeout(r, 0));
  await Promise.all(found.map((run) => run()));
  return returned;
}

const never = new Promise(() => {});
