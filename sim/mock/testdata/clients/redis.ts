import { Redis as Upstash } from "@upstash/redis";
import Redis from "ioredis";
import { createClient } from "redis";
import { onOrder } from "./lib/app";

const [io, upstash] = [new Redis(), Upstash.fromEnv()];

export const fn = onOrder(async ({ event, step }) => {
  const { id } = event.data;
  await step.run("increment", () => upstash.incr("orders")); // repeats
  await step.run("pipeline", async () => {
    const [[error]] = await io.multi().rpush("queue", id).expire("queue", 60).exec(); // repeats
    if (error) throw error;
  });
  await step.run("setNX", async () => {
    if ((await io.set(`a:${id}`, "1", "EX", 60, "NX")) === "OK") await io.lpush("a", id); // safe
  });
  await step.run("optionNX", async () => {
    const client = await createClient().on("error", console.error).connect();
    if (await client.set(`b:${id}`, "1", { NX: true })) await client.lPush("b", id); // safe
  });
  await step.run("member", async () => {
    if (await upstash.sadd("done", id)) await upstash.lpush("c", id); // safe
  });
  await step.run("flagInHash", async () => {
    if (await upstash.hget(`order:${id}`, "mailed")) return;
    await upstash.hset(`order:${id}`, { mailed: true });
    await upstash.lpush("d", id); // safe
  });
  await step.run("replaceList", async () => {
    await io.del("recent");
    await io.rpush("recent", id); // safe
  });
});
