async function workflow(step) {
  let data = [0];
  try {
    data = await step.run("fetch", () => [1, 2, 3]);
  } catch {
    console.log("using default");
  }
  const out = await step.run("process", () => data.map((n) => n * 2));
  console.log(out);
}
