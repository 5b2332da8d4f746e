import { handle } from "./link.js";

Reflect.set(globalThis, Symbol.for("reentry.mock"), () => ({}));
handle("mocks.search", () => [{}]);
