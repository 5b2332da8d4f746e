async function workflow(step) {
  const code = randomCode();
  console.log("new booking", code);

  await step.run("store", () =>
    send("stored", code),
  );
  await step.run("email", () =>
    send("emailed", code),
  );
}

function randomCode() {
  return crypto.randomUUID().slice(0, 8);
}

function send(action, code) {
  console.log(`  ${action}`, code);
  return code;
}
