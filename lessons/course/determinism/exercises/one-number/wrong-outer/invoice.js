async function workflow(step) {
  let number;
  await step.run("number", () => {
    number = nextNumber();
  });
  await step.run("file", () => number);
  await step.run("send", () => number);
}

// This simulates the accounts office.
// Don't change it.

function nextNumber() {
  const serial = Math.floor(Math.random() * 1e9);
  effect("take a number", `INV-${serial}`);
  return `INV-${serial}`;
}
