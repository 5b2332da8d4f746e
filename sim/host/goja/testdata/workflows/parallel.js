const after = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));

async function workflow(step) {
  return await Promise.all([
    step.run("a", () => after(3, "A")),
    step.run("b", () => after(1, "B")),
    step.run("c", () => after(2, "C")),
  ]);
}
