import type { OpList } from '../../proto/gen/op_def_pb.ts';

/** The `registry` part of `summary --json`. Each definition counts, so a name in a history file counts many times. */
export interface RegistrySummary {
  ops: number;
  deprecated: number;
}

export function registrySummary(opList: OpList): RegistrySummary {
  return { ops: opList.op.length, deprecated: opList.op.filter((op) => op.deprecation).length };
}
