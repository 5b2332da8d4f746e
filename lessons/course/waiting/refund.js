async function workflow(step) {
  const reply =
    await step.waitForEvent(
      "approval",
      { timeout: "2d",
        event: "approval" });
  if (reply === null) {
    await step.run("escalate", pass);
  } else if (reply.data) {
    await step.run("refund", refund);
  } else {
    await step.run("decline", deny);
  }
}

function refund() {
  console.log("refunded $900");
  return "refunded";
}

function deny() {
  console.log("mail: no refund, sorry");
  return "declined";
}

function pass() {
  console.log("passed to the director");
  return "escalated";
}
