async function workflow(step) {
  await step.run("charge", charge);
  await step.run("ship", ship);
}

async function charge() {
  effect("charge $40");
  return "paid";
}

async function ship() {
  effect("ship lamp");
  return "sent";
}
