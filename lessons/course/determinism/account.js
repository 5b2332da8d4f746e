const load = () => ({
  joined: new Date("2026-04-07"),
  roles: new Set(["admin"]),
});

async function workflow({ step }) {
  const { joined, roles } =
    await step.run("load", load);
  console.log(`type=${typeof joined}`);
  console.log("roles:", roles);
}
