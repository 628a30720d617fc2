import { groupByKey, groupItems, indexes } from '../../../model/columns.ts';

/** The nodes on cycles, or between two: what remains once all that is upstream or downstream is peeled away. */
export function nodesOnCycles(nodeCount: number, from: number[], to: number[]): Uint32Array {
  const upstream = peel(nodeCount, from, to);
  if (upstream.every(Boolean)) return new Uint32Array();
  const downstream = peel(nodeCount, to, from);
  return indexes(nodeCount).filter((node) => !upstream[node] && !downstream[node]);
}

/** Marks the nodes that no cycle leads to. */
function peel(nodeCount: number, from: number[], to: number[]): Uint8Array {
  const leaving = groupByKey(from, nodeCount);
  const waiting = new Uint32Array(nodeCount);
  for (const node of to) waiting[node]++;
  const ready = Array.from(indexes(nodeCount).filter((node) => waiting[node] === 0));
  const peeled = new Uint8Array(nodeCount);
  for (const node of ready) {
    peeled[node] = 1;
    for (const edge of groupItems(leaving, node)) if (--waiting[to[edge]] === 0) ready.push(to[edge]);
  }
  return peeled;
}
