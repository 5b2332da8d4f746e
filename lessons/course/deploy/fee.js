const quote = () => ({
  price: 40,
  fee: 5,
});

async function workflow(step) {
  const q =
    await step.run("quote", quote);
  await step.sleep("cool-off", "1d");
  await step.run("charge", () =>
    pay("lamp", q.price),
  );
  if (q.fee > 0) {
    await step.run("fee", () =>
      pay("delivery", q.fee),
    );
  }
}

function pay(item, dollars) {
  const key = `order-17-${item}`;
  effect(`charge $${dollars}`, key);
  return dollars;
}
