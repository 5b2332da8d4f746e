async function workflow(step) {
  const [flight, hotel, car] = await Promise.all([
    step.run("flight", () => quote(300)),
    step.run("hotel", () => quote(200)),
    step.run("car", () => quote(100)),
  ]);
  console.log("total", flight + hotel + car);
}

function quote(price) {
  return new Promise((r) => setTimeout(r, 50, price));
}
