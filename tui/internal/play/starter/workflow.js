async function workflow(step) {
	console.log("entered"); // outside a step: on every run
	const price = await step.run("price", () => {
		return 40; // inside a step: once
	});
	const total = await step.run("tax", () => price + price / 20);
	console.log("total", total);
}
