async function workflow(step) {
  const data = await step.run("fetch", () => [1, 2, 3]);
  console.log("got", data);
  await step.run("double", () => data.map((n) => n * 2));
}
