#!/usr/bin/env node
const log = console.log;
setTimeout(() => {
  log("timeout");
  Promise.resolve().then(() => log("its promise"));
  process.nextTick(log, "its tick");
});
setTimeout(() => log("second timeout"));
queueMicrotask(() => {
  log("microtask");
  process.nextTick(() => log("tick from a microtask"));
});
process.nextTick(() => {
  log("tick");
  queueMicrotask(() => log("microtask from a tick"));
  process.nextTick(() => log("tick from a tick"));
});
Promise.resolve().then(() => log(1)).then(() => log(2)).then(() => log(3)).then(() => log(4)).then(() => log(5));
(async () => Promise.resolve())().then(() => log("returned a promise"));
(async () => { await null; log("awaited null"); await { then: (go) => go() }; log("awaited a thenable"); })();
Promise.reject(0).then(() => {}).catch(() => log("passed through")).finally(() => log("finally"));
Promise.all([1, Promise.resolve(2)]).then(log);
Promise.race([new Promise(() => {}), 3]).then(log);
log("sync");
