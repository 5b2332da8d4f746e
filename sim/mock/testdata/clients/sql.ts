import { neon } from "@neondatabase/serverless";
import mysql from "mysql2/promise";
import pg from "pg";
import postgres from "postgres";
import { onOrder } from "./lib/app";

const pool = new pg.Pool();
const sql = postgres();
const http = neon("url");
const my = mysql.createPool({});

export const fn = onOrder(async ({ event, step }) => {
  const { id } = event.data;
  await step.run("insert", () => pool.query("INSERT INTO audits (order_id) VALUES ($1)", [id])); // repeats
  await step.run("increment", () => sql`update wallets set cents = cents + ${5} where id = ${id}`); // repeats
  await step.run("conflictThatAdds", () => http("insert into hits (id, n) values ($1, 1) on conflict (id) do update set n = hits.n + 1", [id])); // repeats
  await step.run("onConflict", () => http`insert into visits (order_id) values (${id}) on conflict do nothing`); // safe
  await step.run("uniqueColumn", () => sql`insert into payouts ${sql({ order_id: id })}`).catch(() => {}); // safe
  await step.run("uniqueIndex", () => pool.query({ text: "insert into badges (order_id, kind) values ($1, 'new')", values: [id] })).catch(() => {}); // safe
  await step.run("existsThenInsert", async () => {
    const { rows } = await pool.query("select exists(select 1 from refunds where order_id = $1) as found", [id]);
    if (!rows[0].found) await pool.query("insert into refunds (order_id) values ($1)", [id]); // safe
  });
  await step.run("claimWithSubquery", async () => {
    const [job] = await sql`
      update jobs set locked_until = now() + interval '5 days'
      where id in (select id from jobs where locked_until < now() limit 1 for update skip locked) returning *`;
    if (job) await sql`insert into audits (order_id) values (${id})`; // safe
  });
  await step.run("claimInMySQL", async () => {
    const [result] = await my.execute("UPDATE `orders` SET shipped = ? WHERE id = ? AND shipped = 0", [true, id]);
    if (result.affectedRows > 0) await my.query("INSERT INTO audits (order_id) VALUES (?)", [id]); // safe
  });
  await step.run("flagInTransaction", async () => {
    const client = await pool.connect();
    await client.query("BEGIN");
    const due = await client.query("select * from bills where id = $1 and not paid for update", [id]);
    if (due.rowCount) await client.query("insert into audits (order_id) values ($1)", [id]); // safe
    await client.query("update bills set paid = true where id = $1", [id]);
    await client.query("COMMIT");
    client.release();
  });
  await step.run("rollback", async () => {
    const connection = await my.getConnection();
    await connection.beginTransaction();
    await connection.query("insert into audits (order_id) values (?)", [id]); // undone
    await connection.rollback();
  });
});
