async function workflow({ step }) {
  await step.run("screen", () =>
    call("screen for fraud"),
  );
  await step.run("charge", () =>
    call("charge $40"),
  );
  await step.run("ship", () =>
    call("ship"),
  );
}

function call(service) {
  effect(service);
  return "done";
}
