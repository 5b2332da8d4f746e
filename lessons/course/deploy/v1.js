const quote = () => ({ price: 40 });

async function workflow(step) {
  const q =
    await step.run("quote", quote);
  await step.sleep("cool-off", "1d");
  await step.run("charge", () =>
    pay("lamp", q.price),
  );
}

function pay(item, dollars) {
  const key = `order-17-${item}`;
  effect(`charge $${dollars}`, key);
  return dollars;
}
