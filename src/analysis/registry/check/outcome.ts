import { sum } from 'd3-array';
import { plural } from '../../../model/units.ts';
import type { Severity } from './faults.ts';

export const SEVERITY_MEANINGS: Record<Severity, string> = {
  error: 'The runtime refuses the graph.',
  warning: 'Some runtimes refuse the graph, or it may run differently.',
  note: 'No obstacle to loading.',
};

export const CHECK_LIMITS = 'An op list shows neither kernels nor devices, so this is no promise that the model runs.';

interface Counted {
  nodeCount: number;
  functionCount: number;
  causes: { severity: Severity; count: number }[];
}

export function isProblem(cause: { severity: Severity }): boolean {
  return cause.severity !== 'note';
}

/** "12 problems from 3 causes", and what was checked: "179 nodes and 2 functions". */
export function outcomeOf({ nodeCount, functionCount, causes }: Counted): { headline: string; scope: string } {
  const problems = causes.filter(isProblem);
  const count = sum(problems, (cause) => cause.count);
  return {
    headline:
      count > 0 ? `${plural(count, 'problem')} from ${plural(problems.length, 'cause')}` : 'No incompatibility found',
    scope: `${plural(nodeCount, 'node')}${functionCount > 0 ? `, ${plural(functionCount, 'function')} included,` : ''}`,
  };
}
