// What each of these comes to was compared with Inngest's dev server, or read in its source.
import { NonRetriableError, RetryAfterError } from "inngest";
import { define } from "@/client";

const wait = (step, id, timeout = "1h", more = {}) => step.waitForEvent(id, { event: `shop/${id}`, timeout, ...more });
const work = (step, id) => step.run(id, () => id);
const racing = (group, race) => (group?.parallel ? group.parallel(race) : race());

const slow = define({ id: "slow" }, async ({ step }) => {
  await step.sleep("nap", "1h");
  await work(step, "late");
});

export const functions = [
  define({ id: "wait-first" }, async ({ step }) => {
    const quote = wait(step, "quote");
    await work(step, "draft");
    await step.sendEvent("ask", { name: "shop/quote", data: {} });
    return (await quote) ? "quoted" : "silence";
  }),
  define({ id: "nudge" }, async ({ step }) => {
    const paid = wait(step, "paid");
    if (!(await Promise.race([paid, step.sleep("nap", "1m")]))) await work(step, "nudge");
    return (await paid).name;
  }),
  define({ id: "either" }, async ({ step }) => {
    const first = await Promise.race([wait(step, "paid"), wait(step, "void")]);
    await work(step, "book");
    return first.name;
  }),
  define({ id: "either-in-group" }, async ({ step, group }) => {
    const first = await racing(group, () => Promise.race([wait(step, "paid"), step.sleep("nap", "1m")]));
    await work(step, "book");
    return first;
  }),
  define({ id: "returns-the-race" }, ({ step, group }) => racing(group, () => Promise.race([wait(step, "paid"), step.sleep("nap", "1m")]))),
  define({ id: "branches" }, ({ step }) => Promise.all([work(step, "pick").then(() => work(step, "pack")), step.sleep("nap", "1m")])),
  define({ id: "wide" }, ({ step }) => Promise.all([work(step, "pick").then(() => work(step, "pack")), work(step, "bill"), step.sleep("nap", "1m")])),
  define({ id: "one-fails" }, ({ step }) =>
    Promise.all([
      step.run("bill", () => Promise.reject(new NonRetriableError("no"))),
      step.sleep("nap", "1m").then(() => work(step, "ship")),
    ]).catch(() => work(step, "refund"))),
  define({ id: "fifth" }, ({ step, attempt, maxAttempts }) => step.run("try", () => (attempt < 4 ? Promise.reject(new Error("busy")) : maxAttempts))),
  define({ id: "deadline" }, ({ step, group }) =>
    racing(group, () => Promise.race([
      step.run("try", () => Promise.reject(new RetryAfterError("busy", "2m"))),
      step.sleep("limit", "1m").then(() => "gave up"),
    ]))),
  define({ id: "retry-after", retries: 2 }, ({ step, attempt }) =>
    step.run("try", () => (attempt < 2 ? Promise.reject(new RetryAfterError("busy", attempt ? "3d" : 0)) : "done"))),
  define({ id: "match-missing" }, async ({ step }) => (await wait(step, "paid", "1h", { match: "data.absent" })).user),
  define({ id: "cancel-missing", cancelOn: [{ event: "shop/void", if: "async.data.test != true" }] }, ({ step }) => step.sleep("nap", "1h")),
  define({ id: "bare-field", onFailure: ({ error }) => error.name }, ({ step }) => wait(step, "paid", "1h", { if: "data.id == 1" }).catch(() => "caught")),
  define({ id: "impatient" }, ({ step }) => step.invoke("call", { function: slow, data: {}, timeout: "1m" }).catch((error) => error.name)),
  define({ id: "cancelled-caller", cancelOn: [{ event: "shop/void" }] }, ({ step }) => step.invoke("call", { function: slow, data: {} })),
  define({ id: "finish", timeouts: { finish: "1m" } }, ({ step }) => step.sleep("nap", "1h")),
  define({ id: "user" }, ({ event }) => event.user),
  define({ id: "own-ids" }, async ({ step }) => {
    const results = [];
    for (const id of ["a", "a", "a:1", "b:1", "b", "b"]) results.push(await step.run(id, () => results.length));
    return results;
  }),
  define({ id: "event-ids" }, async ({ step }) => {
    const { ids } = await step.sendEvent("tell", [{ id: "own", name: "x", data: {} }, { name: "x", data: {} }]);
    return [new Set(ids).size, ids.every((id) => /^[0-9A-Z]{26}$/.test(id))];
  }),
  define(
    { id: "failure-event", retries: 0, onFailure: ({ event: { data } }) => console.log(data.events[0].data.id, data.result.message, data._inngest.status) },
    () => Promise.reject(new Error("broken")),
  ),

  define({ id: "sleep-for" }, ({ event, step }) => step.sleep("nap", event.data.length)),
  define({ id: "wait-for" }, ({ event, step }) => wait(step, "paid", event.data.length)),
  define({ id: "fan-out" }, ({ step }) => Promise.all(Array.from({ length: 1001 }, (_, i) => work(step, `item ${i}`)))),
  define({ id: "big-event", retries: 0 }, ({ step }) => step.sendEvent("tell", { name: "x", data: { text: "x".repeat(3 << 20) } }).catch(() => "refused")),
  define({ id: "many-events", retries: 0 }, ({ step }) => step.sendEvent("tell", Array(5001).fill({ name: "x", data: {} })).catch(() => "refused")),
  define({ id: "big-result" }, ({ step }) => step.run("load", () => "x".repeat(4 << 20)).catch(() => "caught")),
  define({ id: "big-state" }, ({ step }) => Promise.all(Array.from({ length: 9 }, (_, i) => step.run(`${i}`, () => "x".repeat(4e6))))),
  define({ id: "many-retries", retries: 21 }, ({ maxAttempts }) => maxAttempts),
];
