process.on("exit", (status) => console.log("exit", status));
setTimeout(() => console.log("never"), 60_000);
Promise.resolve().then(() => {
  try {
    process.exit();
  } finally {
    console.log("never");
  }
});
queueMicrotask(() => console.log("never"));
