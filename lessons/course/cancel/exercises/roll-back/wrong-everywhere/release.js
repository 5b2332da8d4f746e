const regions = ["asia", "europe", "america"];

async function workflow(step) {
  try {
    for (const region of regions) {
      await step.run("deploy", () => deploy(region));
      await step.sleep("watch", "1h");
    }
  } catch (err) {
    for (const region of regions) {
      await step.run("revert", () => revert(region));
    }
    throw err;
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
