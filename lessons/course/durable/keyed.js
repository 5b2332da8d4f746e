async function workflow(step) {
  await step.run("reserve", hold);
  await step.run("charge", () => {
    const key = "order-17-payment";
    effect("charge $40", key);
    return "paid";
  });
  await step.run("ship", ship);
}

const hold = () => "lamp";
const ship = () => "box-7";
