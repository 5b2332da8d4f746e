// process, performance and global.

const listeners = { exit: [], beforeExit: [], uncaughtException: [], unhandledRejection: [] };

function listen(event, listener, once) {
  if (!Object.hasOwn(listeners, event)) host.needsNode(`process.on("${String(event)}")`);
  listeners[event].push({ listener, once });
  return process;
}

function unlisten(event, listener) {
  if (Object.hasOwn(listeners, event)) listeners[event] = listeners[event].filter((l) => l.listener !== listener);
  return process;
}

// emit reports whether anything listened.
function emit(event, ...values) {
  const called = listeners[event];
  listeners[event] = called.filter(({ once }) => !once);
  for (const { listener } of called) listener.apply(process, values);
  return called.length > 0;
}

function hrtime([seconds, nanos] = [0, 0]) {
  const elapsed = Math.round(host.now() * 1e6) - seconds * 1e9 - nanos;
  return [Math.floor(elapsed / 1e9), elapsed % 1e9];
}
hrtime.bigint = () => BigInt(Math.round(host.now() * 1e6));

const stream = {
  write(text) {
    host.write(String(text));
    return true;
  },
};

const process = {
  argv: ["reentry", host.file],
  env: host.environment,
  pid: host.pid,
  platform: host.platform,
  exitCode: undefined,
  stdout: stream,
  stderr: stream,
  nextTick: host.nextTick,
  hrtime,
  uptime: () => host.now() / 1000,
  on: (event, listener) => listen(event, listener, false),
  once: (event, listener) => listen(event, listener, true),
  off: unlisten,
  removeListener: unlisten,
  exit(status = process.exitCode) {
    host.exiting(status ?? 0);
    host.exit(process.exitCode);
  },
  memoryUsage() {
    const [rss, heapTotal, heapUsed] = host.heap();
    return { rss, heapTotal, heapUsed };
  },
};

let exiting = false;

host.exiting = (status) => {
  process.exitCode = status;
  if (exiting) return;
  exiting = true;
  emit("exit", status);
};
host.beforeExit = () => emit("beforeExit", process.exitCode ?? 0);
host.exitNormally = process.exit;

// offer reports whether the program took an uncaught value off the host's hands.
host.offer = (kind, thrown) =>
  (kind === "unhandled-rejection" && emit("unhandledRejection", thrown)) || emit("uncaughtException", thrown);

Object.assign(globalThis, { process, global: globalThis, performance: { now: host.now } });
