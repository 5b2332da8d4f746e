const attempt = (fn) => { try { console.log(fn()); } catch (e) { console.log("threw", e.name, e instanceof DOMException ? e.code : ""); } };

console.log(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()), crypto.randomUUID() === crypto.randomUUID());
const words = new Uint32Array(8);
console.log(crypto.getRandomValues(words.subarray(2, 6)).some(Boolean), words[1], words[6]);
attempt(() => crypto.getRandomValues(new Float32Array(1)));
attempt(() => crypto.getRandomValues(new Uint8Array(65537)));

const shared = { n: 1n }, original = { at: new Date(0), re: /a/gi, map: new Map([[shared, new Set([shared])]]), list: [1, , shared], bytes: new Uint16Array([1, 2]), own: new (class A { x = 1 })(), box: Object("s") };
original.self = original;
const copy = structuredClone(original);
console.log(copy, copy.self === copy, copy.list[2] === shared, copy.map.has(copy.list[2]), copy.bytes.buffer === original.bytes.buffer);
const error = structuredClone(Object.assign(new RangeError("far", { cause: 1 }), { extra: 2 }));
console.log(error instanceof RangeError, error.message, error.cause, error.extra);
for (const value of [() => 1, Symbol("s"), { p: Promise.resolve() }, new WeakMap(), undefined]) attempt(() => structuredClone(value));

const url = new URL("../b c?x=1&y=é#top", "https://user:pw@Example.com:443/a/z/");
url.searchParams.append("q", "a b&c");
console.log(url.href, url.origin, url.host, url.pathname, JSON.stringify({ url }), url instanceof URL, URL.name);
console.log(new URL("http://example.com:8080?a=1"));
console.log(URL.canParse("nope"), URL.canParse("/a", "http://example.com"), `${new URLSearchParams({ a: 1, b: "x y" })}`, [...new URLSearchParams("?a=1&a=2")]);
attempt(() => new URL("nope"));
for (const [given, base] of [["users/", "https://api.example/v1/"], ["a%2Fb//c", "http://example.com:8080/x"], ["mailto:a@b.example"], ["//[::1]:80/?", "ws://a"]]) {
  const { href, origin, hostname } = new URL(given, base);
  console.log(href, origin, hostname);
}
const page = new URL("https://example.com/list?q=a%20b&page=1"), query = page.searchParams;
console.log(page.search, query.get("q"));
query.set("page", 2);
Object.assign(page, { pathname: "/all/", port: 8443, hash: "end" });
console.log(`${page}`);
page.search = "?z=9&z=8";
console.log(query.getAll("z"), query.has("q"), query.size);
query.delete("z");
const form = new URLSearchParams([["b", "2"], ["a", "1+1 ~*'!"], ["b", "1"], ["c", ""]]);
form.sort();
form.forEach((value, name) => console.log(name, value));
form.set("b", 3);
console.log(form, `${form}`, form.get("z"), Object.fromEntries(new URLSearchParams("a=1+2&b&=c&d=%zz&e=f=g")));
console.log(page.href);

const encoded = new TextEncoder().encode("é€😀"), decoder = new TextDecoder();
console.log(encoded, new TextEncoder().encode("\ud800"), new TextEncoder().encode(), new TextEncoder().encodeInto("é€😀", new Uint8Array(7)));
console.log([...encoded].map((byte) => decoder.decode(new Uint8Array([byte]), { stream: true })), decoder.decode(encoded.buffer), decoder.decode(encoded.subarray(2, 7)));
console.log(decoder.decode(new Uint8Array([0xef, 0xbb, 0xbf, 65, 0xff])), decoder.decode());
attempt(() => new TextDecoder("utf8", { fatal: true }).decode(new Uint8Array([0xff])));
attempt(() => decoder.decode("text"));
for (const text of ["", "é\xff?>", "€"]) attempt(() => btoa(text));
for (const text of ["6f8/Pg==", " YQ ", "YQ=", "Y", "-_-_"]) attempt(() => atob(text));

console.log(AbortSignal.abort().reason.name, AbortSignal.abort("why").reason, AbortSignal.any([AbortSignal.abort(1), AbortSignal.abort(2)]).reason);
const first = new AbortController(), any = AbortSignal.any([first.signal, new AbortController().signal]);
any.addEventListener("abort", () => console.log("any", any.reason));
first.signal.addEventListener("abort", () => console.log("first"));
first.abort("enough");
