const inFlight = new Set();

// Lists a step as in flight until it settles. A hung step never does.
function track(promise) {
  inFlight.add(promise);
  return promise.finally(() => inFlight.delete(promise));
}

async function workflow(step) {
  const fetching = step.run("fetch", () => [1, 2, 3]);
  const data = await track(fetching);
  const processing = step.run("process", () => data.map((n) => n * 2));
  console.log("complete", await track(processing));
}
