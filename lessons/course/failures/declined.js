class Declined
  extends NonRetriableError {}

function charge() {
  throw new Declined("card declined");
}

async function workflow(step) {
  try {
    await step.run(
      { id: "charge", retries: 2 },
      charge);
  } catch (err) {
    if (err instanceof Declined) {
      return askForAnotherCard();
    }
    const { name } = err.constructor;
    console.log(`type=${name}`);
    throw err;
  }
}

function askForAnotherCard() {
  console.log("asking for another card");
}
