const orderID = "order-17";

async function workflow(step) {
  for (const item of ["lamp", "shade"]) {
    await step.run("charge", () => {
      const key = `${orderID}-${Math.random()}`;
      effect("charge", key);
      return item;
    });
  }
}
