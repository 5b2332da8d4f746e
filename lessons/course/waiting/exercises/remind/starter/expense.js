async function ask(step, who) {
  return answer(step, who, "3d");
}

// answer gives the event, or null if none comes in time.
function answer(step, who, timeout) {
  return step.waitForEvent(who, { event: who, timeout });
}

async function workflow(step) {
  for (const who of ["manager", "finance"]) {
    const reply = await ask(step, who);
    if (!reply?.data) throw new Error(`no yes from ${who}`);
  }
  await step.run("pay", () => "paid");
}

// remind stands for the office. Leave it as it is.
function remind(who) {
  return `reminded ${who}`;
}
