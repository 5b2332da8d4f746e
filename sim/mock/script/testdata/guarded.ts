// Each function has steps that only particular values lead to.
import { createDecipheriv } from "node:crypto";
import { PrismaClient } from "@prisma/client";
import { Inngest, NonRetriableError } from "inngest";
import { z } from "zod";

const inngest = new Inngest({ id: "app" });
const db = new PrismaClient();
const define = (id: string, handler: (context: any) => unknown, more = {}) => inngest.createFunction({ id, triggers: [{ event: id }], ...more }, handler);
const get = async (path: string) => (await fetch(`https://api.example.com${path}`)).json();

const settings = z.object({ SHOP_URL: z.string().url(), SHOP_KEY: z.string().startsWith("sk_").min(20) }).parse(process.env);
if (!process.env.MAIL_KEY) throw new Error("MAIL_KEY is missing");

export const literals = define("literals", async ({ event, step }) => {
  const user = await step.run("load", () => db.user.findUnique({ where: { id: event.data.userId } }));
  if (!user) return step.run("missing", () => 1);
  if (user.plan === "team" && user.seats > 50) await step.run("large team", () => 1);
  switch (user.state) {
    case "trial":
      return step.run("trial", () => 1);
    case "overdue":
      return step.run("overdue", () => 1);
    default:
      return step.run("other", () => 1);
  }
});

const channels = { mail: "by mail", sms: "by sms" };
const isPaid = (status: string) => ["paid", "settled"].includes(status);

export const indirect = define("indirect", async ({ event, step }) => {
  const { order, channel } = event.data;
  const copy = { ...order, seen: true };
  if (!isPaid(copy.status) || !channels[channel]) return;
  await step.run(channels[channel] === "by sms" ? "sms" : "mail", () => copy.customer.name.toUpperCase());
  if (channel === "sms") await step.run("receipt", () => 1);
});

export const lists = define("lists", async ({ step }) => {
  for (let page = "/items"; page; ) {
    const { items, following } = await step.run("page", () => get(page));
    if (items.length === 0) await step.run("empty", () => 1);
    for (const item of items.filter((item) => item.tags.includes("sale"))) await step.run("sale", () => item.price.toFixed(2));
    page = following && `/items?after=${following}`;
  }
});

export const dates = define("dates", async ({ event, step }) => {
  const isDue = await step.run("check", async () => {
    const plan = await db.plan.findFirst();
    return plan.renewsAt.getTime() > Date.now() && plan.price.toNumber() > 0;
  });
  await step.sleep("rest", `${event.data.delayValue}h`);
  await step.run(isDue ? "later" : "now", () => 1);
  if (isDue) await step.run("remind", () => 1);
});

const signup = z.object({ email: z.string().email(), age: z.number().min(18), role: z.enum(["admin", "guest"]), team: z.object({ tags: z.array(z.string()) }) });

export const schema = define("schema", async ({ event, step }) => {
  const { role } = signup.parse(event.data);
  if (role === "guest") await step.run("guest", () => new URL(settings.SHOP_URL).host);
  else await step.run("admin", () => 1);
});

export const model = define("model", async ({ step }) => {
  const reply = await step.ai.infer("ask", { model: step.ai.models.openai({ model: "gpt-4o", apiKey: "" }), body: { messages: [] } });
  const verdict = JSON.parse(reply.choices[0].message.content.trim());
  if (verdict.spam) await step.run("hide", () => verdict.reasons.join());
});

export const waits = define("waits", async ({ step }) => {
  const answer = await step.waitForEvent("answer", { event: "answered", timeout: "1d", if: 'async.data.kind == "final"' });
  if (answer?.data.decision === "approve") await step.run("approved", () => 1);
});

export const sealed = define("sealed", async ({ event, step }) => {
  const session = await step.run("decrypt", () => createDecipheriv("aes-256-gcm", event.data.key, event.data.nonce).final());
  if (session.isValid) await step.run("use", () => session.user.name);
});

export const polls = define("polls", async ({ step }) => {
  while ((await step.run("poll", () => get("/job"))).state !== "done") await step.sleep("wait", "1m");
  await step.run("finish", () => 1);
});

export const statuses = define("statuses", async ({ step }) => {
  const status = await step.run("look", async () => (await fetch("https://api.example.com/page")).status);
  if (status === 404) {
    await step.run("gone", () => 1);
    throw new NonRetriableError("gone");
  }
  await step.run("there", () => 1);
});
