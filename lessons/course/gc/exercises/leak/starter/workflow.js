const mirrors = ["eu", "us", "asia"];

function fastest() {
  return new Promise((answer) => {
    for (const mirror of mirrors) {
      setInterval(() => ask(mirror, answer), 10);
    }
  });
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
