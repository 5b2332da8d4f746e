function* workflow(step) {
  const data = yield* load(step);
  const out = yield step.run(
    "process",
    () => data.map((n) => 2 * n));
  console.log("complete", out);
}

function* load(step) {
  try {
    return yield step.run(
      "fetch", () => [1, 2, 3]);
  } catch {
    console.log("using defaults");
    return [0, 0, 0];
  }
}
