const range = (n, item = (i) => i) => Array.from({ length: n }, (_, i) => item(i));
for (const n of [6, 7, 16, 17, 26, 27, 100, 101, 150]) console.log(range(n));
console.log(range(30, (i) => i ** 3));
console.log(range(12, (i) => "step-" + "x".repeat(i)));
console.log(range(9, (i) => "漢字" + i));
console.log(range(8, (id) => ({ id })));
console.log({ nested: { numbers: range(20), words: range(8, String) } });
for (let n = 55; n < 75; n += 1) console.log({ key: "x".repeat(n) }, ["y".repeat(n), 1]);
console.log({ text: "a long first line of text ".repeat(3) + "\nand a second line\nand a third" });
console.log(new Map(range(8, (i) => [`key number ${i}`, { value: i }])), new Set(range(120)));
console.log([{ status: "fulfilled", value: [1, 2, 3] }, { status: "rejected", reason: "it timed out" }]);

// Seeded values of every shape, so that each rule meets each other.
let seed = 1;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
function value(depth) {
  switch (random(depth > 3 ? 3 : 7)) {
    case 0: return random(10 ** random(7));
    case 1: return "w".repeat(random(14));
    case 2: return [true, null, undefined][random(3)];
    case 3: return range(random(10), () => value(depth + 1 + random(3)));
    case 4: return new Map(range(random(3), (i) => [i, value(depth + 1)]));
    default: return Object.fromEntries(range(random(5), (i) => ["k".repeat(i + 1), value(depth + 1)]));
  }
}
for (let i = 0; i < 150; i++) console.log(value(0));
