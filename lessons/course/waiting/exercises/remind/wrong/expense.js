async function ask(step, who) {
  await step.sleep("a day", "24h");
  await step.run("remind", () => remind(who));
  return answer(step, who, "48h");
}

// answer returns the event, or null after a timeout.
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

// remind simulates the office. Don't change it.
function remind(who) {
  return `reminded ${who}`;
}
