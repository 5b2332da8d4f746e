async function workflow(step) {
  try {
    const data = await load(step);
    await step.run("total", total(data));
  } finally {
    console.log("finally");
  }
}

async function load(step) {
  try {
    return await step.run("fetch", get);
  } catch {
    console.log("caught, using no data");
    return [];
  }
}

const get = () => [1, 2, 3];

const total = (data) => () => {
  let sum = 0;
  for (const n of data) sum += n;
  console.log("total", sum);
  return sum;
};
