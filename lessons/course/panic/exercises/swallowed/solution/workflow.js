// load counts one site, or returns 0 if that throws.
async function load(step, id) {
  return step.run(id, () => {
    try {
      return count(id);
    } catch {
      return 0;
    }
  });
}

async function workflow(step) {
  let total = 0;
  for (const id of ["shop", "depot"]) {
    total += await load(step, id);
  }
  await step.run("report", () => {
    console.log("in stock:", total);
    return total;
  });
}

// count is someone else's code. Don't change it.
function count(site) {
  if (site === "depot") {
    throw new Error("the depot is offline");
  }
  return 12;
}
