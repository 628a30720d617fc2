import { outgoingEdges, type Graph } from '../../model/graph.ts';
import { memoize } from '../../model/memo.ts';

/** A graph with its loops cut. */
export interface Dag {
  /** Every node, producers first. */
  order: Uint32Array;
  /** By edge: 1 where it was cut. */
  isCut: Uint8Array;
  cutEdges: number;
}

const Visit = { New: 0, Open: 1, Done: 2 } as const;
const NEXT_ITERATION_OPS = ['NextIteration', 'RefNextIteration'];
const NEXT_ITERATION_NAME = /(?:^|\/)NextIteration[^/]*$/;

/** Cuts each edge that leads a while loop to its next iteration, then any edge that still closes a cycle. */
export const dagOf = memoize((graph: Graph): Dag => {
  const outgoing = outgoingEdges(graph);
  const isCut = new Uint8Array(graph.edges.count);
  let order = sortNodes(graph, isCut);
  // Only a graph with cycles pays for reading its nodes' names.
  if (isCut.includes(1)) {
    isCut.fill(0);
    for (const node of nextIterationNodes(graph)) {
      for (let at = outgoing.start[node]; at < outgoing.start[node + 1]; at++) isCut[outgoing.items[at]] = 1;
    }
    order = sortNodes(graph, isCut);
  }
  return { order, isCut, cutEdges: isCut.reduce((sum, cut) => sum + cut, 0) };
});

function nextIterationNodes({ nodeCount, name, op, strings }: Graph): number[] {
  const ops = NEXT_ITERATION_OPS.map((text) => strings.find(text));
  const nodes: number[] = [];
  for (let node = 0; node < nodeCount; node++) {
    if (op[node] === 0 ? NEXT_ITERATION_NAME.test(strings.get(name[node])) : ops.includes(op[node])) nodes.push(node);
  }
  return nodes;
}

/** Depth first, without recursion. Marks the back edges in `isCut`. */
function sortNodes(graph: Graph, isCut: Uint8Array): Uint32Array {
  const { nodeCount, edges } = graph;
  const { start, items } = outgoingEdges(graph);
  const next = start.slice(0, nodeCount);
  const visit = new Uint8Array(nodeCount);
  const stack = new Uint32Array(nodeCount);
  const order = new Uint32Array(nodeCount);
  let unplaced = nodeCount;
  for (let root = 0; root < nodeCount; root++) {
    if (visit[root] !== Visit.New) continue;
    stack[0] = root;
    for (let depth = 0; depth >= 0;) {
      const node = stack[depth];
      visit[node] = Visit.Open;
      if (next[node] === start[node + 1]) {
        visit[node] = Visit.Done;
        order[--unplaced] = node;
        depth--;
        continue;
      }
      const edge = items[next[node]++];
      if (isCut[edge]) continue;
      if (visit[edges.to[edge]] === Visit.Open) isCut[edge] = 1;
      else if (visit[edges.to[edge]] === Visit.New) stack[++depth] = edges.to[edge];
    }
  }
  return order;
}
