async function workflow({ step }) {
  const items = ["lamp", "desk", "rug"];
  for (const item of items) {
    await step.run("pack", () => {
      console.log("packed the", item);
      return item;
    });
  }
}
