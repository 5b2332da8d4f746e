async function workflow({ step }) {
  const now = Date.now() % 100000;
  await step.run(`pack-${now}`, () => {
    console.log("packed the lamp");
    return "lamp";
  });
}
