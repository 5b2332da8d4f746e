async function main() {
  try {
    console.log("before");
    await new Promise(() => {});
    console.log("after");
  } catch {
    console.log("caught");
  }
}

process.on("exit", (status) => {
  console.log("exit status", status);
});
main();
