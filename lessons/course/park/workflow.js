async function workflow(step) {
  try {
    console.log("before");
    await step.run("fetch", load);
    console.log("after");
  } finally {
    console.log("cleaning up");
  }
}

function load() {
  return [1, 2, 3];
}
