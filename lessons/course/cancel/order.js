async function workflow({ step }) {
  const call = (id) =>
    step.run(id, () => {
      effect(id, "order-17");
      return "done";
    });

  await call("charge");
  try {
    await step.sleep("restock", "3d");
    await call("ship");
  } catch (error) {
    if (error.name !== "CancelledError") throw error;
    await call("refund");
    await call("mail");
  }
}
