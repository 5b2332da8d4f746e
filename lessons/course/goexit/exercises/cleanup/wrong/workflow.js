async function workflow(step) {
  try {
    await step.run("write", write);
    await step.run("publish", publish);
  } finally {
    await step.run("tidy", deleteDraft);
  }
}

// draft simulates a file in shared storage.
let draft = "";

function write() {
  draft = "Hello";
  return "written";
}

function publish() {
  if (draft === "") throw new Error("the draft is gone");
  return "published";
}

function deleteDraft() {
  const deleted = draft;
  draft = "";
  return `deleted ${deleted}`;
}
