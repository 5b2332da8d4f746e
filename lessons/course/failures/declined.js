class Declined extends NonRetriableError {}

async function workflow({ step }) {
  try {
    await step.run(
      { id: "charge", retries: 2 },
      charge,
    );
  } catch (err) {
    if (!(err instanceof Declined)) {
      const type = err.constructor.name;
      console.log(`type=${type}`);
      throw err;
    }
    console.log("asking for another card");
  }
}

function charge() {
  throw new Declined("card declined");
}
