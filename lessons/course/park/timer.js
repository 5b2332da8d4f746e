async function main() {
  console.log("before");
  await new Promise(() => {});
  console.log("after");
}

setTimeout(() => {
  console.log("timer");
}, 200);
process.on("exit", (status) => {
  console.log("exit status", status);
});
main();
