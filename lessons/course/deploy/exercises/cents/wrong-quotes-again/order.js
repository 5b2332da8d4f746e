async function workflow(step) {
  for (const item of ["lamp", "rug"]) {
    await step.run("quote", () => quote(item));
    await step.run("charge", () => pay(item, quote(item).cents));
  }
}

// This simulates the shop. Don't change it.

function quote(item) {
  const prices = { lamp: 4000, rug: 2500 };
  return { cents: prices[item] };
}

function pay(item, cents) {
  effect(`charge ${cents}`, item);
  return cents;
}
