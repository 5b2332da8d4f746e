async function workflow(step) {
  await step.run("charge", charge);
  await step.run("ship", ship);
}

async function charge() {
  effect("charge $40");
  return "paid";
}

async function ship() {
  await slowWarehouse();
  effect("ship lamp");
  return "sent";
}

function slowWarehouse() {
  return new Promise((done) => {
    setTimeout(done, 600);
  });
}
