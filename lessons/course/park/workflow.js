async function workflow(step) {
  try {
    console.log("before");
    await step.run("fetch", fetchData);
    console.log("after");
  } finally {
    console.log("cleaning up");
  }
}

function fetchData() {
  return [1, 2, 3];
}
