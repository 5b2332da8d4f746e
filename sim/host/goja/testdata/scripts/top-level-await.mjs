process.nextTick(() => console.log("tick"));
Promise.resolve().then(() => console.log("promise"));
const value = await new Promise((resolve) => setTimeout(resolve, 1, "awaited"));
console.log(value, await (async () => 2)());
for await (const n of [Promise.resolve(1), 2]) console.log(n);
