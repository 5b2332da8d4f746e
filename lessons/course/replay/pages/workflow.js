async function workflow(step) {
  let rows = 0;
  for (let n = 0; n < 40; n++) {
    const id = `page-${n}`;
    rows += await step.run(
      id, copyPage);
  }
  console.log(
    "copied", rows, "rows");
}

function copyPage() {
  return 25;
}
