async function workflow(step) {
  await step.run("screen", screen);
  await step.run("charge", pay);
  await step.run("ship", ship);
}

const screen = () =>
  call("screen for fraud");
const pay = () => call("charge $40");
const ship = () => call("ship");

function call(service) {
  effect(service);
  return "done";
}
