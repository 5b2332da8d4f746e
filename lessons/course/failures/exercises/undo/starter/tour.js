async function workflow(step) {
  for (const city of ["Oslo", "Rome"]) {
    await step.run("fly", () => fly(city));
    await step.run("stay", () => stay(city));
  }
}

// The rest stands for the airline and the hotels.
// Leave it as it is.

function fly(city) {
  return `flight to ${city}`;
}

function stay(city) {
  if (city === "Rome") {
    throw new NonRetriableError("Rome is full");
  }
  return `hotel in ${city}`;
}

const asked = new Set();

function cancel(city) {
  if (!asked.has(city)) {
    asked.add(city);
    throw new Error(`busy: ${city}`);
  }
  return `cancelled ${city}`;
}
