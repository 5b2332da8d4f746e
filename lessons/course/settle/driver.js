const memo = new Map();

async function drive(flow) {
  let found;
  flow((id, fn) => {
    if (memo.has(id)) return memo.get(id);
    found = { id, fn };
    return new Promise(() => {});
  });
  await new Promise((r) =>
    setTimeout(r, 0),
  );
  if (!found) {
    return console.log("driver: done");
  }
  console.log("driver: runs", found.id);
  const p = Promise.resolve(found.fn());
  memo.set(found.id, p);
  return drive(flow);
}

drive(async (step) => {
  const data = await step("fetch", () =>
    [1, 2, 3],
  );
  console.log("workflow: has", data);
  const out = await step("process", () =>
    data.map((n) => 2 * n),
  );
  console.log("workflow: complete", out);
});
