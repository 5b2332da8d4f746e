async function workflow(step) {
  const booked = []; // newest first
  try {
    for (const id of plan) {
      await step.run(id, book(id));
      booked.unshift(id);
    }
  } catch (err) {
    for (const id of booked) {
      await step.run(`undo-${id}`,
        cancel(id));
    }
    throw err;
  }
}

const plan = ["flight", "hotel", "car"];

const book = (id) => () => {
  if (id === "car") {
    throw new Error("no cars left");
  }
  console.log("booked the", id);
  return "booked";
};

const cancel = (id) => () => {
  console.log("canceled the", id);
  return "canceled";
};
