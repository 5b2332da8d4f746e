function step(tell, id) {
  tell(`found ${id}`);
  throw new Error("interrupt");
}

async function order(tell) {
  try {
    await step(tell, "fetch");
    tell("after fetch");
  } finally {
    tell("finally");
  }
}

// This is the driver. It uses the real engine
// only to record its messages in the trace.

async function drive() {
  const heard = [];
  order((what) => heard.push(what)).catch(() => {});
  await new Promise((done) => setTimeout(done, 0));
  return heard;
}

async function workflow(engine) {
  await engine.run("heard", drive);
}
