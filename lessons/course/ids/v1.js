async function workflow(step) {
  await step.run("charge", pay);
  await step.run("ship", ship);
}

const pay = () => call("charge $40");
const ship = () => call("ship");

function call(service) {
  effect(service);
  return "done";
}
