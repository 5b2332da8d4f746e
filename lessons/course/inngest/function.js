import { Inngest } from "inngest";

const inngest = new Inngest({ id: "course" });

export default inngest.createFunction(
  { id: "report", triggers: { event: "go" } },
  async ({ step }) => {
    console.log("top");
    const data = await step.run("fetch", () => {
      console.log("fetching");
      return [1, 2, 3];
    });
    const out = await step.run("process", () =>
      data.map((n) => 2 * n),
    );
    console.log("complete", out);
  },
);
