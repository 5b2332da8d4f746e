import { SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { v2 as cloudinary } from "cloudinary";
import { getFirestore } from "firebase-admin/firestore";
import nodemailer from "nodemailer";
import OpenAI from "openai";
import { Resend } from "resend";
import Stripe from "stripe";
import { onOrder } from "./lib/app";

const [stripe, resend, mailer] = [new Stripe("key"), new Resend("key"), nodemailer.createTransport({})];

export const fn = onOrder(async ({ event, step }) => {
  const { to, id, email } = event.data;
  await step.run("noKey", () => stripe.paymentIntents.create({ amount: 5 })); // repeats
  await step.run("changingKey", () => stripe.refunds.create({ amount: 5 }, { idempotencyKey: crypto.randomUUID() })); // repeats
  await step.run("mail", () => mailer.sendMail({ to })); // repeats
  await step.run("stableKey", () => stripe.transfers.create({ amount: 5 }, { idempotencyKey: id })); // safe
  await step.run("keyedMail", () => resend.emails.send({ to: id }, { idempotencyKey: `welcome/${id}` })); // safe
  await step.run("queue", () => new SQSClient().send(new SendMessageCommand({ MessageDeduplicationId: id }))); // safe
  await step.run("model", () => new OpenAI().chat.completions.create({ messages: [] })); // safe
  await step.run("findOrCreate", async () => {
    for await (const customer of stripe.customers.list({ email })) return customer.id;
    await stripe.customers.create({ email }); // safe
  });
  await step.run("upload", () => new Promise((resolve) => cloudinary.uploader.upload_stream({}, (_, result) => resolve(result.secure_url)).end("bytes"))); // safe
  await step.run("claimInFirestore", async () => {
    await getFirestore().collection("mails").doc(id).create({ sent: true }); // safe
    await mailer.sendMail({ to: id }); // safe
  });
});
