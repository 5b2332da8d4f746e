async function workflow(step) {
	await step.run("count", () => 1);
}
