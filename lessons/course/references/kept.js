const inFlight = new Set();

async function track(promise) {
  inFlight.add(promise);
  const result = await promise;
  inFlight.delete(promise);
  return result;
}

async function workflow(step) {
  const fetching = step.run("fetch", () => [1, 2, 3]);
  const data = await track(fetching);
  const doubling = step.run("process", () =>
    data.map((n) => 2 * n),
  );
  console.log("complete", await track(doubling));
}
