async function workflow({ step }) {
  await step.run("ship", async () => {
    const to = await step.run(
      "label",
      () => "Oslo",
    );
    return `sent to ${to}`;
  });
}
