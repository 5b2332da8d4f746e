import { PrismaClient } from "@prisma/client";
import { Resend } from "resend";
import { onOrder } from "./lib/app";

const prisma = new PrismaClient();
const { emails } = new Resend("key");

export const fn = onOrder(async ({ event, step }) => {
  const { orderId, id } = event.data;
  await step.run("insert", () => prisma.log.create({ data: { orderId } })); // repeats
  await step.run("flagInTransaction", () =>
    prisma.$transaction(async (tx) => {
      if ((await tx.bill.findUniqueOrThrow({ where: { id } })).paidAt) return;
      await tx.fee.create({ data: { billId: id } });
      await tx.bill.update({ where: { id }, data: { paidAt: new Date() } });
    }));
  await step.run("uniqueKey", () => prisma.vote.create({ data: { orderId, day: 1 } }));
  await step.run("mailBeforeFlag", async () => {
    if ((await prisma.user.findUniqueOrThrow({ where: { id } })).welcomed) return;
    await emails.send({ to: id }); // repeats
    await prisma.user.update({ where: { id }, data: { welcomed: true } });
  });
});
