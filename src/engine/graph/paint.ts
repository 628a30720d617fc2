import type { Comparison } from '../../analysis/compare/sides.ts';
import { asideKinds } from '../../layout/graph/aside.ts';
import { ROOT_BOX } from '../../layout/graph/geometry.ts';
import type { IndexedOutline } from '../../layout/graph/outline.ts';
import { nodeFlow } from '../../layout/graph/subgraph.ts';
import { itemTotals } from '../../layout/graph/tree.ts';
import type { Graph } from '../../model/graph.ts';
import { memoize, memoizeLatest } from '../../model/memo.ts';
import { searchMatcher } from '../../model/search.ts';
import { sortByKey } from '../../model/sort.ts';
import { isQuantity, metricOf, type MetricInfo } from './metrics.ts';
import { outlineOf, timedPath, treeOf, type GraphShape, type RunGraph, type Timing } from './shape.ts';

export interface PaintRequest {
  shape: GraphShape;
  metric: string | null;
  /** `null` leaves the critical path unlit. */
  timing: Timing | null;
  search: string;
}

/** The colours and figures of an outline, by box. They change without a new layout. */
export interface Paint {
  colouredBy: MetricInfo | null;
  /** What `values` are; the root's is the total. */
  figure: MetricInfo | null;
  values: Float64Array;
  /** The largest magnitude among closed boxes. */
  scaleTop: number;
  /** When coloured by name: an index into `categories`, or -1 for a mixture. The commonest category comes first. */
  category: Int32Array;
  categories: string[];
  /** Sorted, so that a device keeps its colour whatever is open. */
  allDevices: string[];
  onPath: Uint8Array;
  connectionOnPath: Uint8Array;
  linkOnPath: Uint8Array;
  /** `null` without a search. */
  matches: Uint8Array | null;
}

/** The nodes whose name or op type matches, as data flows; an exact name first, those set aside last. `null` for no search. */
export const matchingNodes = memoizeLatest((graph: Graph, search: string): Uint32Array | null => {
  const matches = searchMatcher(search);
  if (!matches) return null;
  const { strings, name, op } = graph;
  const found = nodeFlow(graph).order.filter(
    (node) => matches(strings.get(name[node])) || matches(strings.get(op[node])),
  );
  const exact = strings.find(search.trim());
  const rank = Float64Array.from(asideKinds(graph), (kind, node) => (name[node] === exact ? 0 : kind < 0 ? 1 : 2));
  return sortByKey(found, rank);
});

const devicesOf = memoize(({ device, strings }: Graph) =>
  Array.from(new Set(device), (id) => strings.get(id))
    .filter(Boolean)
    .sort(),
);

export function paintOf(
  subject: RunGraph,
  { shape, metric, timing, search }: PaintRequest,
  comparison: Comparison | null,
): Paint {
  const tree = treeOf(subject, shape);
  const outline = outlineOf(subject, shape);
  const { boxes, links, connections, itemOfBox, boxOfNode } = outline;
  const colour = metricOf(subject, metric, comparison);
  const figure = metricOf(subject, metric, comparison, true);
  const totals = itemTotals(tree, figure?.byNode ?? new Float64Array(subject.graph.nodeCount));
  const values = Float64Array.from(itemOfBox, (item) => totals[item]);

  const pathNodes = (timing && timedPath(subject, timing)?.path.nodes) ?? new Uint32Array(0);
  const steps = new Set<number>();
  // The path stays lit past a node that is not drawn.
  const pathBoxes = Int32Array.from(pathNodes, (node) => boxOfNode[node]).filter((box) => box >= 0);
  for (let at = 1; at < pathBoxes.length; at++) steps.add(pathBoxes[at - 1] * boxes.count + pathBoxes[at]);
  const linkOnPath = new Uint8Array(links.count);
  const connectionOnPath = Uint8Array.from(connections.from, (from, connection) =>
    Number(steps.has(from * boxes.count + connections.to[connection])),
  );
  connectionOnPath.forEach((isOnPath, connection) => {
    if (!isOnPath) return;
    const { start, items } = connections.links;
    for (let at = start[connection]; at < start[connection + 1]; at++) linkOnPath[items[at]] = 1;
  });

  const matches = matchingNodes(subject.graph, search);
  return {
    colouredBy: colour?.info ?? null,
    figure: figure?.info ?? null,
    values,
    scaleTop: values.reduce((top, value, box) => (boxes.isOpen[box] ? top : Math.max(top, Math.abs(value))), 0),
    ...categorise(outline, colour && !isQuantity(colour.info) ? colour.byNode : null),
    allDevices: devicesOf(subject.graph),
    onPath: boxesHolding(outline, pathNodes),
    connectionOnPath,
    linkOnPath,
    matches: matches && boxesHolding(outline, matches),
  };
}

function boxesHolding({ boxes, boxOfNode }: IndexedOutline, nodes: Uint32Array): Uint8Array {
  const marked = new Uint8Array(boxes.count);
  for (const node of nodes) if (boxOfNode[node] > ROOT_BOX) marked[boxOfNode[node]] = 1;
  return marked;
}

/** A box goes by the name that more than half of its nodes have, found by a majority vote. */
function categorise(
  { shown, boxes, boxOfNode }: IndexedOutline,
  nameIds: Float64Array | null,
): Pick<Paint, 'category' | 'categories'> {
  const [leader, lead, margin] = [0, 1, 2].map(() => new Int32Array(boxes.count));
  nameIds?.forEach((id, node) => {
    const box = boxOfNode[node];
    if (box < 0) return;
    if (lead[box] === 0) leader[box] = id;
    lead[box] += leader[box] === id ? 1 : -1;
  });
  nameIds?.forEach((id, node) => {
    if (boxOfNode[node] >= 0) margin[boxOfNode[node]] += leader[boxOfNode[node]] === id ? 1 : -1;
  });
  const category = leader.map((id, box) => (margin[box] > 0 ? id : 0));
  const counts = new Map<number, number>();
  for (const id of category) if (id > 0) counts.set(id, (counts.get(id) ?? 0) + 1);
  const ids = [...counts.keys()].sort((a, b) => counts.get(b)! - counts.get(a)!);
  const indexOfId = new Map(ids.map((id, index) => [id, index]));
  return {
    category: category.map((id) => indexOfId.get(id) ?? -1),
    categories: ids.map((id) => shown.graph.strings.get(id)),
  };
}
