const timeout = sleep(10).then(() => "timed out");
Promise.race([timeout, sendInvoices()])
  .then(console.log);

async function sendInvoices() {
  for (const n of [1, 2, 3]) {
    await sleep(20);
    console.log("sent invoice", n);
  }
}

function sleep(ms) {
  return new Promise((r) => setTimeout(r, ms));
}
