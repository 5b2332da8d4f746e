const cart = ["lamp", "desk", "rug"];

async function workflow(step) {
  for (const item of cart) {
    await step.run("pack", () => {
      console.log("packed", item);
      return item;
    });
  }
}
