async function workflow(step) {
  const [id] = await Promise.all([
    step.run("upload", () => "video-7"),
    step.run("pause", () => sleep(30)),
  ]);
  await step.run("publish", () => `live: ${id}`);
}

function sleep(ms) {
  return new Promise((r) => setTimeout(r, ms));
}
