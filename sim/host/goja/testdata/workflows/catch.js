async function workflow(step) {
  let data;
  try {
    data = await step.run("fetch", () => [1, 2, 3]);
  } catch {
    data = [0];
  } finally {
    console.log("finally");
  }
  console.log("complete", await step.run("process", () => data.map((n) => n * 2)));
}
