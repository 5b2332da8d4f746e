function* workflow(step) {
  console.log("top");
  const data = yield step.run("fetch", () => [1, 2, 3]);
  const doubled = yield step.run("process", async () => data.map((n) => n * 2));
  console.log("complete", doubled);
  return doubled;
}
