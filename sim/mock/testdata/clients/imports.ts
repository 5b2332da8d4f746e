import assert from "node:assert/strict";
import * as aws from "@aws-sdk/client-s3";
import { clerkClient } from "@clerk/nextjs/server";
import * as Sentry from "@sentry/node";
import { pgEnum, pgTable, text } from "drizzle-orm/pg-core";
import { createInsertSchema } from "drizzle-zod";
import nodemailer from "nodemailer";
import Stripe from "stripe";
import { $Enums, PrismaClient as Generated } from "./src/generated/prisma/client";
import { onOrder } from "./lib/app";
import { Plan, Prisma, PrismaClient } from "./lib/db";

class Store extends PrismaClient {
  label = "store";
  note(text: string) {
    return this.memo.create({ data: { text } });
  }
}

class Billing extends Stripe {
  bill() {
    return this.charges.create({ amount: 1 });
  }
}

const extended = new Generated().$extends({
  model: {
    user: {
      signUp(email: string) {
        return Prisma.getExtensionContext(this).create({ data: { email } });
      },
    },
  },
});

const users = pgTable("users", { role: pgEnum("role", ["admin", "guest"])("role"), size: text("size", { enum: ["s", "m"] }) });

export const fn = onOrder(async ({ step }) => {
  await step.run("forms", async () => {
    await nodemailer.createTransport({}).sendMail({}); // safe
    await new aws.S3Client({}).send(new aws.PutObjectCommand({ Key: "a" })); // safe
    await require("stripe")("key").refunds.create({}); // safe
    const { Resend } = await import("resend");
    await new Resend("key").emails.send({}); // safe
    await (await clerkClient()).users.updateUser("a", {}); // safe
  });
  await step.run("subclasses", async () => {
    assert.equal(new Store().label, "store");
    assert.equal((await new Store().note("hi")).text, "hi"); // safe
    await new Billing("key").bill(); // safe
    assert.equal((await extended.user.signUp("a@example.com")).email, "a@example.com"); // safe
  });
  await step.run("values", async () => {
    assert.deepEqual(Object.values(Plan), ["FREE", "Team"]);
    assert.equal($Enums.Plan.Team, "Team");
    assert.equal(Sentry.startSpan({}, () => 7), 7);
    assert.equal(Prisma.SortOrder.asc, "asc");
    assert.equal(new Prisma.Decimal("1.5").toNumber(), 1.5);
    assert.deepEqual([users.role.enumValues, users.size.enumValues], [["admin", "guest"], ["s", "m"]]);
    assert.deepEqual(createInsertSchema(users).omit({ id: true }).safeParse({ size: "s" }), { success: true, data: { size: "s" } });
  });
  await step.run("rollback", async () => {
    const prisma = new PrismaClient();
    const attempt = prisma.$transaction(async (tx) => {
      await tx.draft.create({ data: { title: "a" } }); // undone
      assert.equal(await tx.draft.count(), 1);
      throw new Error("no");
    });
    await assert.rejects(attempt, /no/);
    assert.equal(await prisma.draft.count(), 0);
  });
});
