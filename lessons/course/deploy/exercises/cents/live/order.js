async function workflow(step) {
  for (const item of ["lamp", "rug"]) {
    const q = await step.run("quote", () => quote(item));
    await step.run("charge", () => pay(item, q.dollars * 100));
  }
}

// This simulates the shop. Don't change it.

function quote(item) {
  const prices = { lamp: 40, rug: 25 };
  return { dollars: prices[item] };
}

function pay(item, cents) {
  effect(`charge ${cents}`, item);
  return cents;
}
