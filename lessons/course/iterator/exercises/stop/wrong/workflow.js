async function workflow(step) {
  const cursor = orders();
  for (let n = 0; n < 2; n++) {
    const order = cursor.next().value;
    await step.run("ship", () => order);
  }
  cursor.return();
}

// orders simulates a query. Don't change it.
function* orders() {
  effect("open");
  try {
    for (let order = 101; ; order++) yield order;
  } finally {
    effect("close");
  }
}
