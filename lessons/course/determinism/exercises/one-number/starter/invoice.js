async function workflow(step) {
  const number = nextNumber();
  await step.run("file", () => number);
  await step.run("send", () => number);
}

// The rest stands for the accounts office.
// Leave it as it is.

function nextNumber() {
  const serial = Math.floor(Math.random() * 1e9);
  effect("take a number", `INV-${serial}`);
  return `INV-${serial}`;
}
