async function workflow(step) {
  const id = await step.run("upload", () => "video-7");
  step.sleep("pause", "30ms");
  await step.run("publish", () => `live: ${id}`);
}

function sleep(ms) {
  return new Promise((r) => setTimeout(r, ms));
}
