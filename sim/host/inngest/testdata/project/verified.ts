import { define, sealing } from "@/client";

const charge = (headers = {}) => fetch("http://127.0.0.1:PORT/charges", { method: "POST", headers }).then((response) => response.status);

export const unkeyed = define({ id: "unkeyed" }, ({ step }) => step.run("charge", () => charge()));

export const keyed = define({ id: "keyed" }, ({ step, runId }) => step.run("charge", () => charge({ "Idempotency-Key": runId })));

export const outer = define({ id: "outer" }, async ({ step }) => {
  let total = 0;
  await step.run("add", () => void (total = 42));
  return total;
});

const price = define({ id: "price" }, ({ step }) => step.run("look up", () => Math.random()));

export const busy = define({ id: "busy", retries: 1, onFailure: ({ step }) => step.run("alert", () => "sorry") }, async ({ event, step }) => {
  const both = await Promise.all([step.run("now", () => Date.now()), step.invoke("price", { function: price, data: {} })]);
  await step.sendEvent("tell", { name: "order/priced", data: { both } });
  const answer = await Promise.race([step.waitForEvent("approval", { event: "order/approved", match: "data.id", timeout: "1d" }), step.sleep("nap", "2h")]);
  return answer ? step.run("ship", () => [event.ts, both]) : "unanswered";
});

export const sealed = define({ id: "sealed", middleware: [sealing] }, async ({ step }) => (await step.run("name", () => "Ada")).length);

export const flaky = define({ id: "flaky" }, ({ step, attempt }) => step.run("call", () => (attempt === 0 ? Promise.reject(new Error("busy")) : attempt)));
