import { Column, groupByKey, type Groups } from '../../model/columns.ts';
import { assignLayers } from './layers.ts';

/**
 * The contents of one scope. Nodes are numbered in topological order. Ports, where edges cross the scope's border,
 * follow them: one that is an edge's upper end lies on the top border, and one that is a lower end on the bottom.
 */
export interface ScopeGraph {
  nodeCount: number;
  portCount: number;
  width: Float64Array;
  height: Float64Array;
  upper: Int32Array;
  lower: Int32Array;
  /** Where the edge must meet the node, from the node's centre. NaN leaves it to the layout. */
  upperOffset: Float64Array;
  lowerOffset: Float64Array;
}

/**
 * A block is a node, a port or the vertical run of a long edge. It keeps one x through all its layers, so a long
 * edge costs one block and two hops however far it goes. A hop joins two blocks across the gap below its layer.
 */
export interface Blocks {
  count: number;
  /** Blocks below this are boxes; the rest are lines. */
  nodeCount: number;
  layerCount: number;
  top: Int32Array;
  bottom: Int32Array;
  width: Float64Array;
  hops: Hops;
  /** An edge is this hop, or this hop and the next if it is long. */
  firstHop: Uint32Array;
}

export interface Hops {
  count: number;
  byLayer: Groups;
  upper: Int32Array;
  lower: Int32Array;
  upperOffset: Float64Array;
  lowerOffset: Float64Array;
  /** How much it matters that the hop is short and straight. */
  weight: Float64Array;
}

const LINE_WIDTH = 9;

export function makeBlocks(graph: ScopeGraph): Blocks {
  const { nodeCount, portCount } = graph;
  const edgeCount = graph.upper.length;
  const { layer, lastLayer, trunkShare } = assignLayers(nodeCount, graph.upper, graph.lower);
  const capacity = nodeCount + portCount + edgeCount;
  const top = new Int32Array(capacity).fill(lastLayer + 1);
  const bottom = new Int32Array(capacity);
  top.set(layer);
  bottom.set(layer);
  let count = nodeCount + portCount;

  const [hopLayer, upper, lower] = [0, 1, 2].map(() => new Column(Int32Array, edgeCount));
  const [upperOffset, lowerOffset, weight] = [0, 1, 2].map(() => new Column(Float64Array, edgeCount));
  const addHop = (edge: number, at: number, from: number, to: number, importance: number): void => {
    hopLayer.push(at);
    upper.push(from);
    lower.push(to);
    upperOffset.push(from < nodeCount ? graph.upperOffset[edge] : 0);
    lowerOffset.push(to < nodeCount ? graph.lowerOffset[edge] : 0);
    weight.push(importance);
  };

  const firstHop = new Uint32Array(edgeCount + 1);
  for (let edge = 0; edge < edgeCount; edge++) {
    const from = graph.upper[edge];
    const to = graph.lower[edge];
    if (from >= nodeCount) {
      // All edges of a port share its line, and branch off beside their nodes.
      top[from] = 0;
      bottom[from] = Math.max(bottom[from], layer[to] - 1);
      addHop(edge, layer[to] - 1, from, to, 1);
    } else if (to >= nodeCount) {
      top[to] = Math.min(top[to], layer[from] + 1);
      bottom[to] = lastLayer + 1;
      addHop(edge, layer[from], from, to, 1);
    } else if (layer[to] === layer[from] + 1) {
      addHop(edge, layer[from], from, to, 1.5 + 6 * trunkShare[edge] ** 8);
    } else {
      const run = count++;
      top[run] = layer[from] + 1;
      bottom[run] = layer[to] - 1;
      addHop(edge, layer[from], from, run, 1);
      addHop(edge, layer[to] - 1, run, to, 1);
    }
    firstHop[edge + 1] = hopLayer.length;
  }

  const width = new Float64Array(count).fill(LINE_WIDTH);
  width.set(graph.width);
  const layerCount = lastLayer + 2;
  const hops = {
    count: hopLayer.length,
    byLayer: groupByKey(hopLayer.finish(), layerCount),
    upper: upper.finish(),
    lower: lower.finish(),
    upperOffset: upperOffset.finish(),
    lowerOffset: lowerOffset.finish(),
    weight: weight.finish(),
  };
  return {
    count,
    nodeCount,
    layerCount,
    top: top.subarray(0, count),
    bottom: bottom.subarray(0, count),
    width,
    hops,
    firstHop,
  };
}
