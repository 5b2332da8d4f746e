const regions = ["asia", "europe", "america"];

async function workflow(step) {
  for (const region of regions) {
    await step.run("deploy", () => deploy(region));
    await step.sleep("watch", "1h");
  }
}

// This simulates the servers. Don't change it.

function deploy(region) {
  return tell(`deploy ${region}`);
}

function revert(region) {
  return tell(`revert ${region}`);
}

function tell(order) {
  effect(order);
  return order;
}
