async function workflow({ step }) {
  await step.run("charge", () =>
    effect("charge $40", "order-17"),
  );
  const came = await step.waitForEvent(
    "delivery",
    { event: "delivery", timeout: "3d" },
  );
  if (came) return;
  await step.run("refund", () =>
    effect("refund $40"),
  );
}
