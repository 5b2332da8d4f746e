import { Prisma, PrismaClient } from "@prisma/client";
import { Resend } from "resend";
import { onOrder } from "./lib/app";

const prisma = new PrismaClient();
const { emails } = new Resend("key");

export const fn = onOrder(async ({ event, step }) => {
  const { orderId, id } = event.data;
  await step.run("insert", () => prisma.log.create({ data: { orderId } })); // repeats
  await step.run("increment", () => prisma.wallet.update({ where: { id }, data: { cents: { increment: 5 } } })); // repeats
  await step.run("upsert", () => prisma.profile.upsert({ where: { id }, create: { id }, update: { seen: true } })); // safe
  await step.run("uniqueKey", () => prisma.vote.create({ data: { orderId, day: 1 } })).catch(() => {}); // safe
  await step.run("caughtConflict", async () => {
    try {
      await prisma.receipt.create({ data: { order: { connect: { id } } } }); // safe
    } catch (error) {
      if (error instanceof Prisma.PrismaClientKnownRequestError && error.code === "P2002") return;
      throw error;
    }
  });
  await step.run("claim", async () => {
    const { count } = await prisma.order.updateMany({ where: { id, NOT: { status: "mailed" } }, data: { status: "mailed" } });
    if (count === 1) await emails.send({ to: id }); // safe
  });
  await step.run("version", () => prisma.stock.updateMany({ where: { id, version: 3 }, data: { version: { increment: 1 } } })); // safe
  await step.run("replaceRows", async () => {
    await prisma.$transaction([
      prisma.line.deleteMany({ where: { orderId } }),
      prisma.line.createMany({ data: [{ orderId }] }), // safe
    ]);
  });
  await step.run("flagInTransaction", () =>
    prisma.$transaction(async (tx) => {
      if ((await tx.bill.findUniqueOrThrow({ where: { id } })).paidAt) return;
      await tx.fee.create({ data: { billId: id } }); // safe
      await tx.bill.update({ where: { id }, data: { paidAt: new Date() } });
    }));
  await step.run("checkThenInsert", async () => {
    if (await prisma.invoice.findFirst({ where: { orderId } })) return;
    await prisma.invoice.create({ data: { orderId } }); // safe
  });
  await step.run("checkRelation", async () => {
    const team = await prisma.team.findUniqueOrThrow({ where: { id }, include: { categories: true } });
    if (team.categories.length === 0) await prisma.category.create({ data: { teamId: id } }); // safe
  });
});
