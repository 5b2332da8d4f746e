async function workflow(step) {
  for (const city of ["Oslo", "Rome"]) {
    await step.run("fly", () => fly(city));
    await step.run("stay", () => stay(city));
  }
}

// This simulates the airline and the hotels.
// Don't change it.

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
