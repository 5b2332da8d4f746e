async function engine(workflow, memo) {
  while (!(await enter(workflow, memo)));
}

// Makes one run, and reports whether
// the workflow returned.
async function enter(workflow, memo) {
  try {
    await workflow(async (id, fn) => {
      if (memo.has(id)) return memo.get(id);
      memo.set(id, await fn());
      throw stop;
    });
    return true;
  } catch (thrown) {
    if (thrown !== stop) throw thrown;
    return false;
  }
}

const stop = new Error("interrupt");
