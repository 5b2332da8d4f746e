const orderID = "order-17";

async function workflow(step) {
  for (const item of ["lamp", "shade"]) {
    const key = `${orderID}-${Math.random()}`;
    await step.run("charge", () => {
      effect("charge", key);
      return item;
    });
  }
}
