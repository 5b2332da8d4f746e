import { NonRetriableError, RetryAfterError, referenceFunction, step as importedStep } from "inngest";
import { define, sealing } from "@/client";
import { ship } from "./lib/ship";

interface Order { id: string }

export default define({ id: "steps" }, async ({ event, step }) => {
  const order: Order = await step.run("load", () => event.data);
  return [event.name, await ship(step, order.id)];
});

const approval = { event: "order/approved", timeout: "1d" };

const approve = define({ id: "approve" }, async ({ event, step }) => {
  const answer = await step.waitForEvent("approval", approval);
  return await step.run("load", () => `${event.data.id} ${answer?.data.by}`);
});

const refuse = define({ id: "refuse" }, ({ step }) =>
  step.run("check", () => {
    throw new NonRetriableError("no stock");
  }));

const apologise = async ({ event, error, step }) => {
  await step.sleep("cool off", "1m");
  await step.run("apologise", () => `${error.message}: ${event.data.event.data.id}`);
};

export const functions = [
  define({ id: "loop" }, async ({ step }) => {
    let sum = 0;
    for (const n of [1, 2, 3]) sum += await step.run({ id: "a::b", name: "Add" }, (n) => n, n);
    return sum;
  }),
  define({ id: "cron", trigger: { cron: "0 9 * * *" } }, ({ event }) => event.name),
  define({ id: "sleeps" }, async ({ event, step }) => {
    await step.sleep("nap", "1d");
    await step.sleepUntil("morning", new Date(event.ts + 3 * 86_400_000));
    return "up";
  }),
  define({ id: "match" }, async ({ step }) => (await step.waitForEvent("approval", { ...approval, match: "data.id" }))?.data.by ?? "nobody"),
  define({ id: "if" }, async ({ step }) => (await step.waitForEvent("approval", { ...approval, if: "async.data.sum > 100" })).data.sum),
  define({ id: "bad-if" }, ({ step }) => step.waitForEvent("approval", { ...approval, if: "async.data.sum >" })),
  define({ id: "twice" }, async ({ step }) => [(await step.waitForEvent("w", approval)).data, (await step.waitForEvent("w", approval)).data]),
  define({ id: "send-first" }, async ({ step }) => {
    await step.sendEvent("tell", { name: "order/approved", data: { by: "me" } });
    return await step.waitForEvent("approval", approval);
  }),
  define({ id: "send-beside" }, async ({ step }) => {
    const [answer] = await Promise.all([step.waitForEvent("approval", approval), step.sendEvent("tell", { name: "order/approved", data: { by: "me" } })]);
    return answer.data.by;
  }),
  define({ id: "invoke" }, async ({ step }) => {
    const first = await step.invoke("ask", { function: approve, data: { id: "B" } });
    return [first, await step.invoke("ask", { function: approve, data: { id: "C" }, timeout: "1h" }).catch((error) => error.name)];
  }),
  define({ id: "invoke-badly" }, async ({ step }) => [
    await step.invoke("known", { function: refuse, data: {} }).catch((error) => error.message),
    await step.invoke("unknown", { function: referenceFunction({ functionId: "gone" }), data: {} }).catch((error) => error.message),
  ]),
  define({ id: "retries", retries: 2 }, ({ step, attempt }) =>
    step.run("call", () => {
      if (attempt === 0) throw new Error("busy");
      if (attempt === 1) throw new RetryAfterError("slow down", "10m");
      return attempt;
    })),
  define({ id: "throws", retries: 1 }, () => {
    throw new Error("outside");
  }),
  define({ id: "cause" }, async ({ step }) => {
    try {
      await step.run("pay", () => Promise.reject(new NonRetriableError("declined", { cause: new RangeError("too much") })));
    } catch (error) {
      return [error.message, error.cause.message];
    }
  }),
  define({ id: "on-failure", retries: 0, onFailure: apologise }, ({ step }) => step.run("pay", () => Promise.reject(new Error("declined")))),
  define({ id: "cancel-on", cancelOn: [{ event: "order/cancelled", match: "data.id" }] }, ({ step }) => step.sleep("nap", "1d")),
  define({ id: "middleware", middleware: [sealing] }, async ({ step, greeting }) => `${greeting} ${await step.run("name", () => "Ada")}`),
  define({ id: "parallel" }, ({ step }) => Promise.all(["a", "b"].map((id) => step.run(id, () => id)))),
  define({ id: "race" }, async ({ step }) => {
    const slow = () => new Promise((resolve) => (globalThis.finishSlow = resolve));
    const fast = () => (setTimeout(() => globalThis.finishSlow("slow"), 50), "fast");
    const winner = await Promise.race([step.run("slow", slow), step.run("fast", fast)]);
    return await step.run("crown", () => winner);
  }),
  define({ id: "imported-step" }, () => importedStep.run("a", () => 1)),
  define({ id: "nested" }, ({ step }) => step.run("outer", () => step.run("inner", () => 1))),
  define({ id: "stuck" }, ({ step }) => step.run("a", () => new Promise(() => {}))),
  define({ id: "wrap" }, ({ step }) => step.ai.wrap("ask", async (prompt) => prompt + "!", "hi")),
  define({ id: "send-signal" }, async ({ step }) => (await step.sendSignal("s", { signal: "s" }))?.runId ?? "unheard"),
  define({ id: "signal" }, ({ step }) => step.waitForSignal("s", { signal: "s", timeout: "1h", onConflict: "fail" })),
];
