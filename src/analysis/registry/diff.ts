import { ascending } from 'd3-array';
import type { OpList } from '../../proto/gen/op_def_pb.ts';
import { opChanges, type OpChange } from './changes.ts';
import { definitionsByName, findOp } from './registry.ts';

export interface OpDiff {
  name: string;
  status: 'added' | 'removed' | 'changed';
  /** Whether a graph made for the first registry may fail on the second. */
  breaking: boolean;
  changes: OpChange[];
}

/** The ops that differ, by name. Of an op with several definitions, the latest is compared. */
export function diffRegistries(before: OpList, after: OpList): OpDiff[] {
  const names = new Set([...definitionsByName(before).keys(), ...definitionsByName(after).keys()]);
  return [...names].sort(ascending).flatMap((name): OpDiff | [] => {
    const [old, op] = [findOp(before, name), findOp(after, name)];
    if (!old || !op) return { name, status: op ? 'added' : 'removed', breaking: !op, changes: [] };
    const changes = opChanges(old, op);
    return changes.length > 0 ? { name, status: 'changed', breaking: changes[0].breaking, changes } : [];
  });
}
