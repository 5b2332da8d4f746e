import { MongoClient, ObjectId } from "mongodb";
import mongoose, { model, models, Schema } from "mongoose";
import { onOrder } from "./lib/app";

const db = new MongoClient("url").db();
db.collection("events").createIndex({ slug: 1 }, { unique: true });
const seatSchema = new Schema({ orderId: String, row: Number });
seatSchema.index({ orderId: 1, row: 1 }, { unique: true });
seatSchema.statics.book = function (orderId: string) {
  return this.create({ orderId, row: 1 });
};
const Seat = models.Seat || model("Seat", seatSchema);
const Log = mongoose.models.Log ?? mongoose.model("Log", new Schema({ orderId: String }));
const Order = model("Order", new Schema({ status: String }));

export const fn = onOrder(async ({ event, step }) => {
  const { orderId, id } = event.data;
  await step.run("insert", () => db.collection("events").insertOne({ orderId })); // repeats
  await step.run("save", () => new Log({ orderId }).save()); // repeats
  await step.run("increment", () => Order.findByIdAndUpdate(id, { $inc: { views: 1 } })); // repeats
  await step.run("caughtConflict", () => Seat.book(orderId).catch((error) => error.code === 11000 || Promise.reject(error))); // safe
  await step.run("claimByUpsert", async () => {
    const { upsertedCount } = await db.collection("claims").updateOne({ orderId }, { $setOnInsert: { at: new Date() } }, { upsert: true });
    if (upsertedCount) await Log.create({ orderId }); // safe
  });
  await step.run("claimByList", async () => {
    const { modifiedCount } = await db.collection("users").updateOne({ _id: new ObjectId(id), mails: { $ne: "hi" } }, { $push: { mails: "hi" } });
    if (modifiedCount) await Log.create({ orderId: id }); // safe
  });
  await step.run("savedFlag", async () => {
    await mongoose.connect("url");
    const order = await Order.findById(id).exec();
    if (order.status === "shipped") return;
    order.status = "shipped";
    await order.save();
    await Log.create({ orderId: id }); // safe
  });
});
