async function workflow(step) {
  const key = "order-17";
  await step.run("charge", () =>
    effect("charge $40", key));
  const ok = await step.waitForEvent(
    "delivery", { timeout: "3d",
      event: "delivery" });
  if (ok) return;
  await step.run("refund", () =>
    effect("refund $40"));
}
