import { lazy } from '../../model/memo.ts';
import type { CostTable } from './cost-table.ts';
import { EdgeList } from './lists.ts';

const AMBIGUOUS = -1;

/** Each partition opens with a node named `_SOURCE`. */
export function splitPartitions({ name, strings }: CostTable): Uint32Array {
  const source = strings.find('_SOURCE');
  const partition = new Uint32Array(name.length);
  for (let node = 1; node < name.length; node++)
    partition[node] = partition[node - 1] + (name[node] === source ? 1 : 0);
  return partition;
}

/**
 * Ids collide, since many writers restart them in each partition. An id means the one node that has it in the
 * consumer's partition; failing that, on its device; failing that, in the whole graph.
 */
export function resolveIds(table: CostTable, partition: Uint32Array): EdgeList {
  const { id } = table.costs;
  const { device, strings } = table;
  const { consumer, producerId, fromPort, toPort } = table.inputs;
  const index = <Key>(first: number, end: number, keyOf: (node: number) => Key): Map<Key, number> => {
    const nodes = new Map<Key, number>();
    for (let node = first; node < end; node++) nodes.set(keyOf(node), nodes.has(keyOf(node)) ? AMBIGUOUS : node);
    return nodes;
  };
  const onDevice = lazy(() => index(0, id.length, (node) => `${device[node]} ${id[node]}`));
  const anywhere = lazy(() => index(0, id.length, (node) => id[node]));
  const describe = (to: number, wanted: number) => (): string => `${strings.get(table.name[to])} reads id ${wanted}`;

  const edges = new EdgeList(consumer.length);
  for (let first = 0, input = 0; first < id.length;) {
    let end = first;
    while (end < id.length && partition[end] === partition[first]) end++;
    const inPartition = index(first, end, (node) => id[node]);
    for (; input < consumer.length && consumer.values[input] < end; input++) {
      const to = consumer.values[input];
      const wanted = producerId.values[input];
      let from = inPartition.get(wanted) ?? AMBIGUOUS;
      if (from === AMBIGUOUS) from = onDevice().get(`${device[to]} ${wanted}`) ?? AMBIGUOUS;
      if (from === AMBIGUOUS) from = anywhere().get(wanted) ?? AMBIGUOUS;
      if (from === AMBIGUOUS) edges.addDangling(toPort.values[input], describe(to, wanted));
      else edges.add(from, to, fromPort.values[input], toPort.values[input]);
    }
    first = end;
  }
  return edges;
}
