async function sendInvoices(signal) {
  for (const n of [1, 2, 3]) {
    if (signal.aborted) {
      console.log("stopping");
      return;
    }
    console.log("sent invoice", n);
  }
}

const controller = new AbortController();
controller.abort();
sendInvoices(controller.signal);
