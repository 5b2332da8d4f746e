async function workflow(step) {
  console.log("top");
  const data = await step.run(
    "fetch", () => {
      console.log("fetching");
      return [1, 2, 3];
    });
  const out = await step.run(
    "process", () => twice(data));
  console.log("complete", out);
}

function twice(data) {
  return data.map((n) => 2 * n);
}
