import { clone } from '@bufbuild/protobuf';
import { memoize } from '../../model/memo.ts';
import { OpListSchema, type OpDef, type OpList } from '../../proto/gen/op_def_pb.ts';

function describedParts(op: OpDef): { description: string }[] {
  return [op, ...op.inputArg, ...op.outputArg, ...op.attr];
}

/** Every piece of documentation in a definition. */
export function proseOf(op: OpDef): string[] {
  const descriptions = describedParts(op).map(({ description }) => description);
  return [op.summary, op.deprecation?.explanation ?? '', ...descriptions].filter(Boolean);
}

export const withoutProse: (opList: OpList) => OpList = memoize((opList) => {
  const bare = clone(OpListSchema, opList);
  for (const op of bare.op) {
    op.summary = '';
    if (op.deprecation) op.deprecation.explanation = '';
    for (const part of describedParts(op)) part.description = '';
  }
  return bare;
});
