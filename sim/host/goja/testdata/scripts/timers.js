const log = console.log;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
async function main() {
  await new Promise((resolve) => setImmediate(resolve));
  setTimeout(log, 0, "timeout");
  clearImmediate(setImmediate(log, "never"));
  clearTimeout(+setTimeout(log, 1, "never"));
  await sleep(5);
  let ticks = 0;
  await new Promise((resolve) => {
    const interval = setInterval(() => {
      log("tick", ++ticks);
      if (ticks === 3) resolve(clearInterval(interval));
    }, 2);
  });
  const began = performance.now();
  await sleep(20);
  log("real time:", performance.now() - began >= 18);
  const early = sleep(10).then(() => log("set before the busy wait"));
  for (const until = Date.now() + 15; Date.now() < until; );
  await Promise.all([early, sleep(1).then(() => log("set after it"))]);
  log(setTimeout(log, 60_000, "never").unref().hasRef());
}
main();
process.once("beforeExit", () => setTimeout(log, 1, "revived"));
process.on("exit", (status) => log("exit", status));
