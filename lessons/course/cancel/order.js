async function workflow(step) {
  await call(step, "charge");
  try {
    await step.sleep("restock", "3d");
    await call(step, "ship");
  } catch (err) {
    if (!canceled(err)) throw err;
    await call(step, "refund");
    await call(step, "mail");
  }
}

const canceled = (err) =>
  err.name === "CancelledError";

// A step that calls a service.
function call(step, id) {
  return step.run(id, () => {
    effect(id, "order-17");
    return "done";
  });
}
