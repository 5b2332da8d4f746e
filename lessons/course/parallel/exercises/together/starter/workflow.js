async function workflow(step) {
  const costs = [];
  for (const id of parts) {
    costs.push(await quote(step, id));
  }
  await step.run("book", () => {
    return costs[0] + costs[1] + costs[2];
  });
}

const parts = ["flight", "hotel", "car"];
const prices = { flight: 300, hotel: 200, car: 100 };

function quote(step, id) {
  return step.run(id, () => prices[id]);
}
