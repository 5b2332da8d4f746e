const order = "order-17";

async function workflow(step) {
  await step.run("charge", () => {
    effect("charge", `${order}-charge`);
  });
  const delivered = await step.waitForEvent("delivery", {
    event: "delivery",
    timeout: "72h",
  });
  if (delivered) return;
  await step.run("apologize", () => {
    effect("apologize", "apology");
  });
  await step.run("refund", () => {
    effect("refund", "refund");
  });
}
