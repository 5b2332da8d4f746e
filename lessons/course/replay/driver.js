const memo = new Map();
let missed = null;

// The driver.
async function drive() {
  for (let run = 0; ; run++) {
    missed = null;
    workflow();
    await nextTurn();
    if (!missed) return;
    const result = await missed.fn();
    memo.set(missed.id, result);
  }
}

function step(id, fn) {
  if (memo.has(id)) {
    return memo.get(id);
  }
  missed = { id, fn };
  // Park: this never settles.
  return new Promise(() => {});
}

// By then the run has parked or ended.
function nextTurn() {
  return new Promise(setImmediate);
}

async function workflow() {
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

drive();
