async function drive(flow, memo = new Map()) {
  let found;
  flow((id, fn) => {
    if (memo.has(id)) return memo.get(id);
    found = { id, fn };
    return new Promise(() => {});
  });
  await new Promise((r) => setTimeout(r, 0));
  if (!found) return console.log("driver: done");
  console.log("driver: runs", found.id);
  memo.set(found.id, Promise.resolve(found.fn()));
  return drive(flow, memo);
}

drive(async (step) => {
  await new Promise((r) => setTimeout(r, 50));
  console.log("workflow: awake");
  const data = await step("fetch", () => [1, 2, 3]);
  console.log("workflow: has", data);
  const out = await step("process", () =>
    data.map((n) => 2 * n),
  );
  console.log("workflow: complete", out);
});
