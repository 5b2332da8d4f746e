console.log("text", 1, -0, 1e21, 0.1 + 0.2, NaN, 10n, true, null, undefined, Symbol("s"));
console.log();
console.log("two\nlines");
console.log([], {}, [[]], [{}], ["a", "it's", `"it's"`, "tab\t\n"], [undefined, null]);
console.log({ a: 1, "b-c": 2, 3: 4, $d: 5 });
console.log({ a: { b: { c: { d: 1 }, e: [1], f: [], g: new Map([[1, 2]]) } } }, [[[[1]]]]);
console.log([1, , , 4], new Array(5), Object.assign([1], { extra: true }));
console.log(new Map([["a", { b: 1 }], [{}, [2]]]), new Set([1, "x"]), new Map(), new Set());
console.log(new WeakMap(), new WeakSet());
const rejected = Promise.reject(3);
rejected.catch(() => {});
console.log(new Promise(() => {}), Promise.resolve({ ok: true }), rejected);
class Point { x = 1; y = 2; }
class Pixel extends Point {}
class Stack extends Array {}
console.log(new Pixel(), Point, Pixel, Stack.from([1, 2]), new (class {})());
console.log(function named() {}, () => {}, async function wait() {}, function* count() {}, Math.max);
console.log(Object.assign(function withKeys() {}, { a: 1 }), (function* () {})());
console.log(new Date(0), new Date(NaN), /a+/gi, new Number(1), new String("ab"), new Uint8Array(3));
console.log(Object.create(null), Object.assign(Object.create(null), { a: 1 }), Math, JSON);
console.log({ get a() { return 1; }, set b(v) {}, get c() { return 1; }, set c(v) {} });
const loop = { name: "loop", list: [] };
loop.self = loop;
loop.list.push(loop);
console.log(loop);
console.log({ [Symbol.for("nodejs.util.inspect.custom")]: () => "custom" });
console.dir({ a: { b: { c: { d: { e: 1 } } } } }, { depth: null });
