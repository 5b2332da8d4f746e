const controller = new AbortController();
controller.signal.addEventListener("abort", () => console.log("asked to stop:", controller.signal.reason.name));
setTimeout(() => controller.abort(), 1);
setTimeout(() => console.log("ran on regardless:", controller.signal.aborted), 5);
