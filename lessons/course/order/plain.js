async function workflow() {
  await charge();
  await ship();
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
