async function workflow(step) {
  try {
    const data = await step.run("fetch", () =>
      [1, 2, 3],
    );
    const out = await step.run("process", () =>
      data.map((n) => 2 * n),
    );
    console.log("complete", out);
  } finally {
    console.log("finally");
  }
}
