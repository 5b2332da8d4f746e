class Timeout extends Error {}
class HttpError extends Error {
  constructor(status) {
    super(`status ${status}`);
    this.status = status;
  }
}
console.log(new Error("plain"));
console.log(new TypeError("typed"));
console.log(new Timeout("late"));
console.log(new HttpError(503));
console.log(Object.assign(new Error("named"), { name: "Interrupt" }));
console.log({ error: new RangeError("nested") });
console.log(String(new Error("as text")), new Error("outer", { cause: "inner" }));
process.on("uncaughtException", (error) => console.log("caught", error.message));
process.on("unhandledRejection", (reason) => console.log("unhandled", reason));
Promise.reject("nobody");
setTimeout(() => { throw new Error("in a timer"); });
setTimeout(() => console.log("still alive"), 5);
