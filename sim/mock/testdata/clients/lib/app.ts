import { Inngest } from "inngest";

const inngest = new Inngest({ id: "shop" });

export const onOrder = (handler) => inngest.createFunction({ id: "idioms", retries: 1, triggers: [{ event: "order/paid" }] }, handler);
