import { createClient } from "@supabase/supabase-js";
import { onOrder } from "./lib/app";

const supabase = createClient("url", "key");
const audit = () => supabase.from("audits");

export const fn = onOrder(async ({ event, step }) => {
  const { order_id, id, event_id } = event.data;
  await step.run("insert", () => audit().insert({ order_id })); // repeats
  await step.run("increment", () => supabase.rpc("increment_credits", { id })); // repeats
  await step.run("upsert", () => supabase.from("seen").upsert({ order_id }, { onConflict: "order_id" })); // safe
  await step.run("upload", () => supabase.storage.from("files").upload(id, "text")); // safe
  await step.run("keyInNoMigration", async () => {
    const { error } = await supabase.from("webhooks").insert({ event_id }); // safe
    if (error?.code === "23505") return;
    if (error) throw error;
  });
  await step.run("countThenInsert", async () => {
    const { count } = await supabase.from("notes").select("*", { count: "exact", head: true }).eq("order_id", order_id);
    if (!count) await supabase.from("notes").insert({ order_id }); // safe
  });
  await step.run("claim", async () => {
    const { data } = await supabase.from("jobs").update({ state: "done" }).eq("id", id).not("state", "in", "(done,failed)").select().maybeSingle();
    if (data) await audit().insert({ order_id: id }); // safe
  });
  await step.run("flagInFilter", async () => {
    const { data } = await supabase.from("mails").select("id").match({ id, sent: true }).maybeSingle().throwOnError();
    if (data) return;
    await supabase.from("mails").update({ sent: true }).eq("id", id).throwOnError();
    await audit().insert({ order_id: id }); // safe
  });
});
