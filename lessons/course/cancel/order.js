async function workflow(step) {
  await call(step, "charge");
  try {
    await step.sleep("restock", "3d");
    await call(step, "ship");
  } catch (err) {
    if (err.name !== "CancelledError") {
      throw err;
    }
    await call(step, "refund");
    await call(step, "mail");
  }
}

// Calls an outside service, in a step.
function call(step, id) {
  return step.run(id, () => {
    effect(id, "order-17");
    return "done";
  });
}
