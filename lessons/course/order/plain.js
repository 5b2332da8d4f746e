async function workflow() {
  await charge();
  await ship();
}

async function charge() {
  effect("charge $40");
  return "paid";
}

async function ship() {
  effect("ship lamp");
  return "sent";
}
