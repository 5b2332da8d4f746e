import { and, count, eq, isNull, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import { integer, pgTable, text, timestamp, unique } from "drizzle-orm/pg-core";
import { onOrder } from "./lib/app";

const table = (name: string) => pgTable(name, { orderId: text("order_id"), hits: integer(), sentAt: timestamp() });
const [logs, totals, seen, notes, mails, jobs, tags] = ["logs", "totals", "seen", "notes", "mails", "jobs", "tags"].map(table);
const seats = pgTable("seats", (t) => ({ orderId: t.text(), row: t.integer() }), (t) => [unique().on(t.orderId, t.row)]);
const db = drizzle(process.env.DATABASE_URL, { schema: { notes } });

export const fn = onOrder(async ({ event, step }) => {
  const { orderId, id } = event.data;
  await step.run("insert", () => db.insert(logs).values({ orderId })); // repeats
  await step.run("increment", () => db.update(totals).set({ hits: sql`${totals.hits} + ${1}` }).where(eq(totals.orderId, id))); // repeats
  await step.run("upsert", () => db.insert(seen).values({ orderId }).onConflictDoUpdate({ target: seen.orderId, set: { hits: 1 } })); // safe
  await step.run("caughtConflict", async () => {
    try {
      await db.insert(seats).values({ orderId, row: 1 }); // safe
    } catch (error) {
      if (error.cause?.code !== "23505") throw error;
    }
  });
  await step.run("checkThenInsert", async () => {
    const note = await db.query.notes.findFirst({ where: (t, { eq }) => eq(t.orderId, orderId) });
    if (!note) await db.insert(notes).values({ orderId }); // safe
  });
  await step.run("countThenInsert", async () => {
    const [{ total }] = await db.select({ total: count() }).from(tags).where(eq(tags.orderId, orderId));
    if (total === 0) await db.insert(tags).values({ orderId }); // safe
  });
  await step.run("claimByInsert", async () => {
    const [made] = await db.insert(mails).values({ orderId }).onConflictDoNothing().returning();
    if (made) await db.insert(logs).values({ orderId }); // safe
  });
  await step.run("claimByUpdate", () =>
    db.transaction(async (tx) => {
      const { rowCount } = await tx.update(jobs).set({ sentAt: sql`now()` }).where(and(eq(jobs.orderId, orderId), isNull(jobs.sentAt)));
      if (rowCount) await tx.insert(logs).values({ orderId }); // safe
    }));
});
