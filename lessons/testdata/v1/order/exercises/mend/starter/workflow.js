async function workflow(step) {
  const data = await step.run("fetch", () => [1, 2, 3]);
  console.log("got", data);
  await step.run("process", () => data.map((n) => n * 1));
}
