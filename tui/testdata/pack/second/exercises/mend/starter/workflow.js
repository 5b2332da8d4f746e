async function workflow(step) {
  console.log(await step.run("answer", () => 41));
}
