import { buildOutline } from '../src/layout/graph/outline.ts';
import { subgraph } from '../src/layout/graph/subgraph.ts';
import { buildTree } from '../src/layout/graph/tree.ts';

/** `open` lists group keys, or is `true` for all. */
export function outlineOf(graph, { open = [] as any, flat = false, ...options } = {} as any) {
  const tree = buildTree(subgraph(graph, { passes: null, bridge: false, broughtBack: [], keep: -1, ...options }), flat);
  return { tree, ...buildOutline(tree, (key, isAlone) => open === true || isAlone || open.includes(key)) };
}

/** The labels of an open box's children, sorted. The root has the label ''. */
export function childLabels({ boxes }, label = '') {
  return boxes.label.filter((_, box) => boxes.parent[box] === boxes.label.indexOf(label)).sort();
}

export function connectionTexts({ boxes, connections }) {
  return Array.from<number, string>(
    connections.from,
    (from, index) => `${boxes.label[from]} > ${boxes.label[connections.to[index]]}`,
  ).sort();
}
