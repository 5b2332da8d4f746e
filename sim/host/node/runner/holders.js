// Finds what holds each promise that is left, in a snapshot of V8's heap.

import { survivors } from "./collector.js";
import { handle } from "./link.js";

/** Marks the promises in the snapshot. No path goes through it. */
class ReentrySurvivors {}

/** @type {ReentrySurvivors | undefined} */
let marked;

/** @typedef {{ from: number, type: string, name: string, to: number }} Edge */

class Heap {
  /** @param {string} snapshot */
  constructor(snapshot) {
    const {
      snapshot: { meta },
      nodes,
      edges,
      strings,
    } = JSON.parse(snapshot);
    this.width = meta.node_fields.length;
    this.count = nodes.length / this.width;
    const [type, name, edgeCount] = ["type", "name", "edge_count"].map((field) => meta.node_fields.indexOf(field));
    const firstEdge = new Uint32Array(this.count + 1);
    for (let node = 0; node < this.count; node++) firstEdge[node + 1] = firstEdge[node] + 3 * nodes[node * this.width + edgeCount];

    /** @type {(node: number) => string} */
    this.typeOf = (node) => meta.node_types[0][nodes[node * this.width + type]];
    /** @type {(node: number) => string} */
    this.nameOf = (node) => strings[nodes[node * this.width + name]];
    /** @type {(from: number) => Edge[]} */
    this.edgesOf = (from) => {
      const found = [];
      for (let at = firstEdge[from]; at < firstEdge[from + 1]; at += 3) {
        const type = meta.edge_types[0][edges[at]];
        const name = type === "element" || type === "hidden" ? String(edges[at + 1]) : strings[edges[at + 1]];
        found.push({ from, type, name, to: edges[at + 2] / this.width });
      }
      return found;
    };
  }

  /**
   * @param {number} marker the node to go around
   * @returns {Map<number, Edge | undefined>} the last edge of a shortest path from the root to each node
   */
  search(marker) {
    /** @type {Map<number, Edge | undefined>} */
    const reached = new Map([[0, undefined]]);
    for (const node of reached.keys()) {
      for (const edge of this.edgesOf(node)) {
        const holds =
          edge.type !== "weak" && !edge.name.includes("part of key") && edge.to !== marker && this.nameOf(edge.to) !== "(Stack roots)";
        if (holds && !reached.has(edge.to)) reached.set(edge.to, edge);
      }
    }
    return reached;
  }

  /**
   * Names a path as a programmer would, from the last root of the program's that is on it.
   * @param {Edge[]} path
   * @param {Record<string, string>} variables of the top level, with their names as written
   */
  describe(path, variables) {
    /** @type {string[]} */
    let names = [];
    for (const { from, type, name, to } of path) {
      if (type === "context" && Object.hasOwn(variables, name)) names = [variables[name] || name];
      else if (type === "property" && /^global\b/.test(this.nameOf(from))) names = [`globalThis.${name}`];
      else if (type === "context") names.push(name);
      else if (type === "property" && !name.startsWith("<")) names.push(`.${name}`);

      const kind = this.typeOf(to) === "closure" ? "closure" : this.typeOf(to) === "object" ? this.nameOf(to) : "";
      if (kind === "Timeout" || kind === "process") names = [kind];
      else if (kind === "Generator") names.push("suspended function");
      else if (/^(?!Object$|system)\w+$/.test(kind) && to !== path.at(-1)?.to) names.push(kind);
    }
    return names;
  }
}

/** @param {number[]} promises */
function mark(promises) {
  marked = Object.assign(
    new ReentrySurvivors(),
    Object.fromEntries(promises.map((number) => [`#${number}`, survivors.get(number)?.deref()])),
  );
}

handle(
  "holders",
  async (/** @type {{ promises: number[], variables: Record<string, string>, mostHeap: number }} */ { promises, variables, mostHeap }) => {
    if (process.memoryUsage().heapUsed > mostHeap) return null;
    mark(promises);
    await new Promise((resolve) => setImmediate(resolve)); // deref keeps its target until then
    const heap = new Heap(await require("node:stream/consumers").text(require("node:v8").getHeapSnapshot()));
    const isMarker = (/** @type {number} */ node) =>
      heap.typeOf(node) === "object" &&
      heap.nameOf(node) === marked?.constructor.name &&
      heap.edgesOf(node).some(({ name }) => name === `#${promises[0]}`);
    let marker = 0;
    while (marker < heap.count && !isMarker(marker)) marker++;
    const nodes = new Map(heap.edgesOf(marker).map(({ name, to }) => [name, to]));
    const reached = heap.search(marker);
    return promises.map((number) => {
      const [path, node] = [/** @type {Edge[]} */ ([]), nodes.get(`#${number}`) ?? 0];
      for (let edge = heap.typeOf(node) === "object" ? reached.get(node) : undefined; edge; edge = reached.get(edge.from)) path.push(edge);
      return heap.describe(path.reverse(), variables);
    });
  },
);
