async function workflow({ step }) {
  await step.run("reserve", reserve);
  await step.run("charge", () => {
    effect("charge $40");
    return "paid";
  });
  await step.run("ship", ship);
}

const reserve = () => "lamp";
const ship = () => "box-7";
