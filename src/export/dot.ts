import { ROOT_BOX } from '../layout/graph/geometry.ts';
import { cargoOf, LinkKind } from '../layout/graph/links.ts';
import type { IndexedOutline } from '../layout/graph/outline.ts';
import { groupByKey, groupItems, indexes } from '../model/columns.ts';

export interface DotNotes {
  title: string;
  figureOf: (box: number) => string;
  onPath: Uint8Array;
  connectionOnPath: Uint8Array;
}

const CRITICAL = 'color="#c2410c", penwidth=2';
const LINE_STYLES = new Map<number, string>([
  [LinkKind.Control, 'dashed'],
  [LinkKind.Indirect, 'dotted'],
  [LinkKind.Transfer, 'bold'],
]);
const CLOSE_CLUSTER = -1;

/** Graphviz reads backslash escapes and HTML entities in labels, so both are disarmed. */
function quoted(...lines: string[]): string {
  const plain = lines.filter(Boolean).map((line) =>
    line
      .replace(/[\\"]/g, '\\$&')
      .replaceAll('&', '&amp;')
      .replace(/\p{Cc}/gu, '\ufffd'),
  );
  return `"${plain.join('\\n')}"`;
}

/** Graphviz source for an outline: a cluster for each open group, and an edge for each pair of joined boxes. */
export function dotText({ shown, boxes, connections, connectionOfEdge }: IndexedOutline, notes: DotNotes): string {
  const { graph } = shown;
  const lines = [
    `digraph ${quoted(notes.title)} {`,
    '  node [shape=box, style=rounded, fontname="Helvetica"];',
    '  edge [fontname="Helvetica", fontsize=10];',
  ];
  const children = groupByKey(boxes.parent, boxes.count);
  const pending = Array.from(groupItems(children, ROOT_BOX)).reverse();
  for (let box = pending.pop(); box !== undefined; box = pending.pop()) {
    if (box === CLOSE_CLUSTER) {
      lines.push('  }');
    } else if (boxes.isOpen[box]) {
      lines.push(`  subgraph cluster_${box} {`, `  label=${quoted(boxes.label[box], notes.figureOf(box))};`);
      pending.push(CLOSE_CLUSTER);
      for (const child of groupItems(children, box).toReversed()) pending.push(child);
    } else {
      const group = boxes.groups.get(box);
      const name = group?.key ?? graph.strings.get(graph.name[boxes.node[box]]);
      const label = quoted(boxes.label[box], boxes.caption[box], notes.figureOf(box));
      const attributes = [
        `label=${label}`,
        `tooltip=${quoted(name)}`,
        group && 'shape=folder',
        notes.onPath[box] && CRITICAL,
      ];
      lines.push(`  n${box} [${attributes.filter(Boolean).join(', ')}];`);
    }
  }
  const count = connections.from.length;
  const cargo = cargoOf(shown, connectionOfEdge, { start: indexes(count + 1), items: indexes(count) }, count);
  connections.from.forEach((from, connection) => {
    const style = LINE_STYLES.get(cargo.kind[connection]);
    const label = cargo.labels[cargo.label[connection]];
    const isCritical = notes.connectionOnPath[connection];
    const attributes = [label && `label=${quoted(label)}`, style && `style=${style}`, isCritical && CRITICAL].filter(
      Boolean,
    );
    lines.push(
      `  n${from} -> n${connections.to[connection]}${attributes.length > 0 ? ` [${attributes.join(', ')}]` : ''};`,
    );
  });
  return `${lines.join('\n')}\n}\n`;
}
