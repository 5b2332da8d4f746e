async function workflow(step) {
  const steps = Number(process.env.STEPS);
  let sum = 0;
  for (let i = 0; i < steps; i++) {
    sum += await step.run(`step ${i}`, () => i);
  }
  console.log("sum", sum);
}
