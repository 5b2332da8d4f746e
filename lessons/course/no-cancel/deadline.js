async function workflow() {
  try {
    console.log("debit savings");
    await callSlowBank();
    console.log("credit checking");
  } finally {
    console.log("cleaning up");
  }
}

function callSlowBank() {
  return new Promise((done) => {
    setTimeout(done, 2000);
  });
}
