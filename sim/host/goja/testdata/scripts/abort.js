const controller = new AbortController();
controller.signal.addEventListener("abort", () => console.log("asked to stop:", controller.signal.reason.name));
setTimeout(() => controller.abort(), 1);
setTimeout(() => console.log("ran on regardless:", controller.signal.aborted), 5);
const aborted = new DOMException("Aborted", "AbortError");
console.log(aborted.name, aborted.message, aborted.code, aborted instanceof Error, String(aborted));
setTimeout(() => console.log(controller.signal.reason instanceof DOMException, controller.signal.reason.code), 6);
