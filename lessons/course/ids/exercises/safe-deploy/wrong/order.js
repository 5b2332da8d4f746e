async function workflow(step) {
  await step.run("charge-wrap", () => pay("wrap"));
  await step.run("charge-lamp", () => pay("lamp"));
  await step.run("ship", () => "shipped");
}

// The rest stands for the shop. Leave it as it is.

function pay(item) {
  console.log("paid for", item);
  return `paid for ${item}`;
}
