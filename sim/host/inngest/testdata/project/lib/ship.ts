export async function ship(step, id: string) {
  return await step.run("ship", () => `shipped ${id}`);
}
