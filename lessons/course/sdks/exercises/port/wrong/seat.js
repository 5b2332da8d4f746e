async function workflow(step) {
  await step.run("hold", () => office("held"));
  try {
    let dollars = 0;
    await step.run("price", () => {
      dollars = 40;
    });
    const sold = `seat 14C for $${dollars}`;
    await step.run("ticket", () => office(sold));
  } catch (err) {
    if (err.name === "Interrupt") throw err;
    console.log("no sale:", err.message);
  }
  await step.run("release", () => office("released"));
}

// office stands for a call to the box office,
// which gives the answer shown. Leave it as it is.
function office(answer) {
  effect(answer);
  return answer;
}
