// node random_walk.cjs MODEL.json SEEDS: walks GraphWalker models at random until
// every edge is taken, and prints the number of edges that each seed needed.

const fs = require("fs");
const vm = require("vm");

const LIMIT = 50_000_000;
const { models } = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const isOpen = (element) => element && !element.properties?.blocked;
const vertices = [];
let start;
let edges = 0;
for (const model of models) {
  const byId = new Map();
  for (const vertex of model.vertices.filter(isOpen)) {
    byId.set(vertex.id, Object.assign(vertex, { model, out: [] }));
    vertices.push(vertex);
  }
  for (const edge of model.edges.filter(isOpen)) {
    const source = byId.get(edge.sourceVertexId);
    Object.assign(edge, { model, target: byId.get(edge.targetVertexId) });
    if (edge.target && (source || edge.id === model.startElementId)) {
      source?.out.push(edge);
      edges++;
    }
  }
  start ??= [...model.vertices, ...model.edges].find((e) => e.id === model.startElementId);
}
for (const vertex of vertices) {
  vertex.twins = vertices.filter(
    (other) => vertex.sharedState && other.sharedState === vertex.sharedState &&
      other.model !== vertex.model);
}

function walk(seed) {
  // Mulberry32.
  const pick = (options) => {
    seed = (seed + 0x6d2b79f5) | 0;
    let bits = Math.imul(seed ^ (seed >>> 15), seed | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return options[((bits ^ (bits >>> 14)) >>> 0) % options.length];
  };
  const run = (element, script) => vm.runInContext(script, element.model.scope);
  const enter = (element) => element.actions?.forEach((script) => run(element, script));
  const offers = (vertex) => vertex.out.filter((e) => !e.guard || run(e, e.guard));
  const taken = new Set();
  let steps = 0;
  while (taken.size < edges && steps < LIMIT) {
    const global = {};
    for (const model of models) {
      model.scope = vm.createContext({ global });
      enter({ model, actions: model.actions });
    }
    let at = start;
    while (at && taken.size < edges && steps < LIMIT) {
      enter(at);
      if (at.target) {
        taken.add(at);
        steps++;
        at = at.target;
        continue;
      }
      if (!at.twins.length && at.out.length && !at.out.some((e) => e.guard)) {
        at = pick(at.out);
        continue;
      }
      const places = [at, ...at.twins].filter((vertex) => offers(vertex).length);
      const place = places.length ? pick(places) : null;
      if (place && place !== at) enter(place);
      at = place && pick(offers(place));
    }
    if (!steps) return LIMIT;
  }
  return steps;
}

const steps = Array.from({ length: Number(process.argv[3]) }, (_, seed) => walk(seed));
console.log(JSON.stringify({ edges, steps, limit: LIMIT }));
