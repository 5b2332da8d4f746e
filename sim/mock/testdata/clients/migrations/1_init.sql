CREATE TABLE IF NOT EXISTS public.payouts (
  id serial PRIMARY KEY,
  order_id numeric(10, 0) NOT NULL UNIQUE
);
create table audits (id serial primary key, order_id text); -- not unique
create table badges (order_id text, kind text);
CREATE UNIQUE INDEX one_badge ON "badges" USING btree ("order_id", lower(kind));
