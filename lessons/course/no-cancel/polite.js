async function sendInvoices(signal) {
  for (const n of [1, 2, 3]) {
    if (signal.aborted) {
      console.log("stopping");
      return;
    }
    console.log("sent invoice", n);
  }
}

const job = new AbortController();
job.abort();
sendInvoices(job.signal);
