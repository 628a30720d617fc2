import { dtypeName } from '../../model/tensors.ts';
import type { OpDef, OpDef_ArgDef, OpDef_AttrDef } from '../../proto/gen/op_def_pb.ts';
import { formatAttrValue, listItems, listOf } from './attr-values.ts';
import { isInternalOp } from './registry.ts';

/** `T`, `N * T` or `Ref(float)`. */
export function argTypeText(arg: OpDef_ArgDef): string {
  const element = arg.typeListAttr || arg.typeAttr || dtypeName(arg.type) || '?';
  const tensors = arg.numberAttr ? `${arg.numberAttr} * ${element}` : element;
  return arg.isRef ? `Ref(${tensors})` : tensors;
}

export function argText(arg: OpDef_ArgDef): string {
  return `${arg.name}: ${argTypeText(arg)}`;
}

/** `null` when any value is allowed. */
export function allowedValuesOf(attr: OpDef_AttrDef): string[] | null {
  const allowed = listOf(attr.allowedValues);
  return allowed ? listItems(allowed) : null;
}

/** `{float, half}`, `int >= 1` or `list({float, half}) >= 1`. */
function attrTypeText(attr: OpDef_AttrDef): string {
  const allowed = allowedValuesOf(attr);
  const choice = allowed && `{${allowed.join(', ')}}`;
  const type = choice && attr.type.startsWith('list(') ? `list(${choice})` : (choice ?? attr.type);
  return attr.hasMinimum ? `${type} >= ${attr.minimum}` : type;
}

/** `T: {float, half} = float`. */
export function attrText(attr: OpDef_AttrDef): string {
  return `${attr.name}: ${attrTypeText(attr)}${attr.defaultValue ? ` = ${formatAttrValue(attr.defaultValue)}` : ''}`;
}

/** `(a: T, b: T) -> (product: T)`. */
export function argumentsText(op: OpDef): string {
  return `(${op.inputArg.map(argText).join(', ')}) -> (${op.outputArg.map(argText).join(', ')})`;
}

export const OP_FLAGS = {
  stateful: 'Has side effects or hidden state, so it is never folded, merged or cached.',
  deprecated: 'Refused in graphs from a given GraphDef version on.',
  internal: 'Added by the runtime; users do not call it.',
  commutative: 'The order of its two inputs does not matter.',
  aggregate: 'Combines any number of like inputs, in any order.',
  'uninitialized input': 'Accepts a variable that has no value yet.',
  distributed: 'Communicates with other processes.',
} as const;
export type OpFlag = keyof typeof OP_FLAGS;

export function flagsOf(op: OpDef): OpFlag[] {
  const held: Record<OpFlag, boolean> = {
    stateful: op.isStateful,
    deprecated: op.deprecation !== undefined,
    internal: isInternalOp(op.name),
    commutative: op.isCommutative,
    aggregate: op.isAggregate,
    'uninitialized input': op.allowsUninitializedInput,
    distributed: op.isDistributedCommunication,
  };
  return (Object.keys(held) as OpFlag[]).filter((flag) => held[flag]);
}
