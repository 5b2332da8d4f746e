const mirrors = ["eu", "us", "asia"];

async function fastest() {
  const polls = [];
  const first = await new Promise((answer) => {
    for (const mirror of mirrors) {
      const poll = () => ask(mirror, answer);
      polls.push(setInterval(poll, 10));
    }
  });
  polls.length = 0;
  gc();
  return first;
}

// This simulates the mirrors and the installer.
// Don't change it.

function ask(mirror, answer) {
  console.log("asking", mirror);
  if (mirror === "asia") answer("v1.4.2");
}

function install() {
  return new Promise((done) => setTimeout(done, 25));
}

async function workflow(step) {
  await step.run("download", fastest);
  await step.run("install", install);
}
