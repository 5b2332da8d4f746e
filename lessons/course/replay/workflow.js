async function workflow(step) {
  console.log("top");
  const data = await step.run("fetch", () => {
    console.log("fetching");
    return [1, 2, 3];
  });
  const out = await step.run("process", () =>
    data.map((n) => 2 * n),
  );
  console.log("complete", out);
}
