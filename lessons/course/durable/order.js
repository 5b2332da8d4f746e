async function workflow(step) {
  await step.run("reserve", hold);
  await step.run("charge", () => {
    effect("charge $40");
    return "paid";
  });
  await step.run("ship", ship);
}

const hold = () => "lamp";
const ship = () => "box-7";
