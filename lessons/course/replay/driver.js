const memo = new Map();

// Enters the workflow until a run
// finds no step that is new.
async function drive(flow) {
  for (let run = 0; ; run++) {
    let missed = null;
    function step(id, fn) {
      if (memo.has(id)) {
        return memo.get(id);
      }
      missed = { id, fn };
      // Park: this never settles.
      return new Promise(() => {});
    }
    flow(step);
    await nextTurn();
    if (!missed) return;
    const result = await missed.fn();
    memo.set(missed.id, result);
  }
}

// By then the run has parked or ended.
function nextTurn() {
  return new Promise(setImmediate);
}

async function workflow(step) {
  console.log("top");
  const data = await step("fetch", () => {
    console.log("fetching");
    return [1, 2, 3];
  });
  const out = await step("process", () =>
    data.map((n) => 2 * n),
  );
  console.log("complete", out);
}

drive(workflow);
