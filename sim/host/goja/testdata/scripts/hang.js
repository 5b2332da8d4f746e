process.on("exit", (status) => console.log("exit", status));
async function main() {
  try {
    console.log("before");
    await new Promise(() => {});
    console.log("after");
  } finally {
    console.log("finally");
  }
}
main();
