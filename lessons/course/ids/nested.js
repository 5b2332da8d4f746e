async function workflow(step) {
  async function ship() {
    await step.run("label", label);
    return "sent";
  }
  await step.run("ship", ship);
}

const label = () => "Oslo";
