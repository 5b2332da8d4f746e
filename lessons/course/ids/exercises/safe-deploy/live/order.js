async function workflow(step) {
  await step.run("charge", () => pay("lamp"));
  await step.run("ship", () => "shipped");
}

// This simulates the shop. Don't change it.

function pay(item) {
  console.log("paid for", item);
  return `paid for ${item}`;
}
