function sendInvoices(signal, send) {
  if (signal.aborted) return;
  for (let n = 1; n <= 5; n++) {
    send(n);
  }
}

// This simulates the user, and records what was sent.

async function workflow(step) {
  await step.run("early", () => cancelDuring(2));
  await step.run("late", () => cancelDuring(4));
}

function cancelDuring(invoice) {
  const outbox = [];
  const controller = new AbortController();
  sendInvoices(controller.signal, (n) => {
    outbox.push(n);
    if (n === invoice) controller.abort();
  });
  return outbox;
}
