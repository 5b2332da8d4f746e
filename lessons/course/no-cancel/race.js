const timeout = sleep(10, "timed out");
Promise.race([timeout, sendInvoices()])
  .then(console.log);

async function sendInvoices() {
  for (const n of [1, 2, 3]) {
    await sleep(20);
    console.log("sent invoice", n);
  }
}

function sleep(ms, value) {
  return new Promise((done) => {
    setTimeout(() => done(value), ms);
  });
}
