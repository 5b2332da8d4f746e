async function workflow(step) {
  let total = 0;
  await step.run("price", () => {
    total = 40;
  });
  await step.run("charge", () => {
    console.log("charged", total);
    return total;
  });
}
