import { nodesByName, type Graph } from '../../model/graph.ts';
import { memoize } from '../../model/memo.ts';
import type { Run } from '../../model/profile.ts';
import type { Comparison, SideName } from './sides.ts';
import { changeTable } from './table.ts';

function changesOn(side: SideName, graph: Graph, comparison: Comparison): Float64Array | null {
  const table = changeTable(comparison, 'node');
  const changesNs = new Float64Array(graph.nodeCount);
  let found = false;
  for (let row = 0; row < table.rowCount; row++) {
    const name = table.nameOn(side, row);
    if (name === null) continue;
    const receiver = graph.receivers?.get(name);
    const nodes = receiver === undefined ? nodesByName(graph)(graph.strings.find(name)) : [receiver];
    found ||= nodes.length > 0;
    if (table.verdictOf(row) !== 'noise')
      for (const node of nodes) changesNs[node] += table.changeNs[row] / nodes.length;
  }
  return found ? changesNs : null;
}

const changesOf = memoize((comparison: Comparison) =>
  memoize((run: Run) =>
    memoize((graph: Graph): Float64Array | null => {
      const side = (['after', 'before'] as const).find((name) =>
        comparison[name].samples.some((sample) => sample[0].run.profile === run.profile),
      );
      return side && comparison.basis !== 'pipeline' ? changesOn(side, graph, comparison) : null;
    }),
  ),
);

/**
 * By node of one of the run's graphs: its time after less its time before, and 0 for a change within noise.
 * `null` when the run is on neither side, or none of the graph's nodes was timed.
 */
export function graphChangesNs(graph: Graph, run: Run, comparison: Comparison): Float64Array | null {
  return changesOf(comparison)(run)(graph);
}
