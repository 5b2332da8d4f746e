async function workflow(step) {
  for (const item of ["lamp", "rug"]) {
    const q = await step.run("quote", () => quote(item));
    // The old code saved dollars.
    const cents = q.dollars ? q.dollars * 100 : quote(item).cents;
    await step.run("charge", () => pay(item, cents));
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
