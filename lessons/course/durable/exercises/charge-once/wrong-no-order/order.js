const orderID = "order-17";

async function workflow(step) {
  for (const item of ["lamp", "shade"]) {
    await step.run("charge", () => {
      const key = item;
      effect("charge", key);
      return item;
    });
  }
}
