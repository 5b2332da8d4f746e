async function workflow(step) {
  let data;
  try {
    data = await step.run("fetch", get);
  } catch {
    console.log("using default data");
    data = [0, 0, 0];
  }
  const out = await step.run("process",
    () => data.map((n) => 2 * n));
  console.log("complete", out);
}

function get() {
  return [1, 2, 3];
}
