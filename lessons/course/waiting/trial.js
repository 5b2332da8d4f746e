async function workflow(step) {
  await step.run("welcome", () =>
    mail("your trial has begun"),
  );
  await step.sleep("trial", "3d");
  await step.run("offer", () =>
    mail("your trial is over"),
  );
}

function mail(text) {
  console.log("mail:", text);
  return "sent";
}
