import type { NodeDef } from '../../proto/gen/graph_pb.ts';
import type { AttrValue, OpDef, OpDef_ArgDef } from '../../proto/gen/op_def_pb.ts';
import { listOf } from './attr-values.ts';

/** A reference dtype is its base plus this. */
export const REF_OFFSET = 100;

/** The tensors of one argument. They are not listed one by one, since a file can claim billions. */
export interface ArgTensors {
  arg: OpDef_ArgDef;
  /** `null` when the attribute that gives it is missing or a placeholder. */
  count: number | null;
  /** Each tensor's dtype for a type list, else the one dtype of all; 0 when unknown. */
  dtypes: readonly number[];
}

export interface Port {
  arg: OpDef_ArgDef;
  /** The tensor's place within its argument. */
  index: number;
  /** 0 when unknown. */
  dtype: number;
}

/** The node's own value, or else the op's default. */
export function attrOf(op: OpDef, node: NodeDef | null, name: string): AttrValue | undefined {
  if (node && Object.hasOwn(node.attr, name)) return node.attr[name];
  return op.attr.find((attr) => attr.name === name)?.defaultValue;
}

export function expandArgs(args: OpDef_ArgDef[], valueOf: (attr: string) => AttrValue | undefined): ArgTensors[] {
  return args.map((arg) => {
    if (arg.typeListAttr) {
      const value = valueOf(arg.typeListAttr);
      const dtypes = value && value.value.case === undefined ? [] : listOf(value)?.type;
      return { arg, count: dtypes?.length ?? null, dtypes: dtypes ?? [] };
    }
    const type = arg.typeAttr ? valueOf(arg.typeAttr)?.value : undefined;
    const dtypes = [type?.case === 'type' ? type.value : arg.type];
    if (!arg.numberAttr) return { arg, count: 1, dtypes };
    const number = valueOf(arg.numberAttr)?.value;
    return { arg, count: number?.case === 'i' && number.value >= 0 ? Number(number.value) : null, dtypes };
  });
}

export function tensorCount(args: readonly Pick<ArgTensors, 'count'>[]): number | null {
  return args.reduce<number | null>((total, { count }) => (total === null || count === null ? null : total + count), 0);
}

/** `null` past the last port, or past an argument of unknown length. */
export function portAt(args: readonly ArgTensors[], port: number): Port | null {
  let index = port;
  for (const { arg, count, dtypes } of args) {
    if (count === null) return null;
    if (index < count) return { arg, index, dtype: dtypes[arg.typeListAttr ? index : 0] };
    index -= count;
  }
  return null;
}

/** `a`, or `values[2]` in a list. */
export function portName({ arg, index }: Port): string {
  return arg.numberAttr || arg.typeListAttr ? `${arg.name}[${index}]` : arg.name;
}
