async function workflow({ step }) {
  const reply = await step.waitForEvent(
    "approval",
    { event: "approval", timeout: "2d" },
  );
  if (reply === null) {
    await step.run("escalate", escalate);
  } else if (reply.data) {
    await step.run("refund", refund);
  } else {
    await step.run("decline", decline);
  }
}

function refund() {
  console.log("refunded $900");
  return "refunded";
}

function decline() {
  console.log("mail: no refund, sorry");
  return "declined";
}

function escalate() {
  console.log("passed to the director");
  return "escalated";
}
