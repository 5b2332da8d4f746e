async function workflow(step) {
  let rate = 100;
  try {
    rate = await step.run(
      { id: "rate", retries: 2,
        backoff: "1m" }, liveRate);
  } catch {
    console.log("no live rate");
  }
  await step.run("quote", () => {
    console.log("quoted at", rate);
    return rate;
  });
}

const liveRate = () => 108;
