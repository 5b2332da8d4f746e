async function workflow(step) {
  const id = `pack-${Date.now()}`;
  await step.run(id, () => {
    console.log("packed the lamp");
    return "lamp";
  });
}
