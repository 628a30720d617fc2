import { group } from 'd3-array';
import { memoize } from '../../model/memo.ts';
import type { OpDef, OpList } from '../../proto/gen/op_def_pb.ts';

/** Every definition of each name, oldest first: a history file lists an op again each time it changed. */
export const definitionsByName: (opList: OpList) => Map<string, OpDef[]> = memoize((opList) =>
  group(opList.op, (op) => op.name),
);

/** The op's latest definition. */
export function findOp(opList: OpList | null, name: string): OpDef | undefined {
  return opList ? definitionsByName(opList).get(name)?.at(-1) : undefined;
}

/** Ops that the runtime adds to a graph, such as `_Send`. A traced function's name has two underscores. */
export function isInternalOp(name: string): boolean {
  return /^_(?!_)/.test(name);
}
