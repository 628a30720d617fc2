import { groupByKey, indexes } from '../../model/columns.ts';
import { sortByKey } from '../../model/sort.ts';

/** A layer wraps once it is wider than this, and wider than a square that would hold all the boxes. */
const MIN_LAYER_WIDTH = 900;
/** Roughly the room between boxes. */
const SPACING = 24;

export interface Layers {
  /** From 1. */
  layer: Int32Array;
  lastLayer: number;
  /** For each edge, the longest path through it as a share of the longest of all. */
  trunkShare: Float64Array;
}

/** Nodes are numbered in topological order. Edges with an end beyond them are ignored. */
export function assignLayers(width: Float64Array, height: Float64Array, upper: Int32Array, lower: Int32Array): Layers {
  const count = width.length;
  const inner = upper.map((node, edge) => (node < count && lower[edge] < count ? node : -1));
  const { start, items } = groupByKey(inner, count);
  const above = new Float64Array(count);
  const below = new Float64Array(count);
  const inDegree = new Int32Array(count);
  let longest = 1;
  for (const edge of items) {
    above[lower[edge]] = Math.max(above[lower[edge]], above[upper[edge]] + 1);
    longest = Math.max(longest, above[lower[edge]]);
    inDegree[lower[edge]]++;
  }

  // A node sinks to just above its first consumer, unless that stretches more edges than it shortens.
  const wanted = above.slice();
  for (let node = count - 1; node >= 0; node--) {
    let firstConsumer = Infinity;
    for (let at = start[node]; at < start[node + 1]; at++) {
      firstConsumer = Math.min(firstConsumer, wanted[lower[items[at]]]);
      below[node] = Math.max(below[node], below[lower[items[at]]] + 1);
    }
    const outDegree = start[node + 1] - start[node];
    if (outDegree > 0 && outDegree >= inDegree[node]) wanted[node] = firstConsumer - 1;
  }

  const area = width.reduce((sum, own, node) => sum + (own + SPACING) * (height[node] + SPACING), 0);
  const capacity = Math.max(MIN_LAYER_WIDTH, Math.sqrt(area));
  const layer = Int32Array.from(wanted, (rank) => rank + 1);
  const filled = new Float64Array(2 * count + 2);
  let lastLayer = 0;
  for (const node of sortByKey(indexes(count), wanted, below)) {
    while (filled[layer[node]] >= capacity) layer[node]++;
    filled[layer[node]] += width[node] + SPACING;
    lastLayer = Math.max(lastLayer, layer[node]);
    for (let at = start[node]; at < start[node + 1]; at++) {
      layer[lower[items[at]]] = Math.max(layer[lower[items[at]]], layer[node] + 1);
    }
  }

  const trunkShare = new Float64Array(upper.length);
  for (const edge of items) trunkShare[edge] = (above[upper[edge]] + 1 + below[lower[edge]]) / longest;
  return { layer, lastLayer, trunkShare };
}
