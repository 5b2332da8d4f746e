async function workflow(step) {
  await step.run("hold", () => office("held"));
  try {
    const dollars = await step.run("price", () => 40);
    const sold = `seat 14C for $${dollars}`;
    await step.run("ticket", () => office(sold));
  } catch (err) {
    if (err.name === "Interrupt") throw err;
    console.log("no sale:", err.message);
  }
  await step.run("release", () => office("released"));
}

// office simulates a call to the box office,
// which returns answer. Don't change it.
function office(answer) {
  effect(answer);
  return answer;
}
