const load = () => ({
  joined: new Date("2026-04-07"),
  roles: new Set(["admin"]),
});
async function workflow(step) {
  const user =
    await step.run("load", load);
  const type = typeof user.joined;
  console.log(`type=${type}`);
  console.log("roles:", user.roles);
}
