async function workflow(step) {
  await lock();
  await step.run("reserve", update);
  await step.run("confirm", update);
  unlock();
  await step.run("audit", () => !held);
}

async function update() {
  return writeStock(9);
}

// This is the lock. Don't change it.

let held = false;
const waiting = [];

async function lock() {
  while (held) await new Promise((r) => waiting.push(r));
  held = true;
}

function unlock() {
  held = false;
  waiting.shift()?.();
}

function writeStock(left) {
  if (!held) throw new Error("the lock is not held");
  return left;
}
