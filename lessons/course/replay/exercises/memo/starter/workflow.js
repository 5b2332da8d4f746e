async function step(memo, id, fn) {
  // TODO: look in the memo first.
  return fn();
}

async function checkout(memo, price, discount) {
  const full = await step(memo, "price", price);
  return full - (await step(memo, "discount", discount));
}

// This code calls checkout three times. It uses the
// real engine only so that each call shows in the trace.

async function workflow(engine) {
  const price = () => engine.run("price", () => 40);
  const discount = () => engine.run("discount", () => 0);
  const memo = new Map();
  const totals = [];
  for (let entry = 0; entry < 3; entry++) {
    totals.push(await checkout(memo, price, discount));
  }
  await engine.run("totals", () => totals);
}
