import { equals } from '@bufbuild/protobuf';
import { dtypeName, formatShape } from '../../model/tensors.ts';
import { formatCount } from '../../model/units.ts';
import { AttrValueSchema, type AttrValue, type AttrValue_ListValue } from '../../proto/gen/op_def_pb.ts';
import type { TensorProto } from '../../proto/gen/tensor_pb.ts';

const SHOWN_ITEMS = 64;
const SHOWN_BYTES = 200;
const decoder = new TextDecoder();

type ListKind = Exclude<keyof AttrValue_ListValue, `$${string}`>;

/** The fields of an AttrValue, with the names that an OpDef gives their types. */
const TYPE_NAMES: Record<ListKind, string> = {
  s: 'string',
  i: 'int',
  f: 'float',
  b: 'bool',
  type: 'type',
  shape: 'shape',
  tensor: 'tensor',
  func: 'func',
};
const LIST_KINDS = Object.keys(TYPE_NAMES) as ListKind[];

/** As people write it: `"SAME"`, `[1, 2, 2, 1]`, `float`. Long strings and lists are cut short. */
export function formatAttrValue({ value }: AttrValue): string {
  switch (value.case) {
    case 's':
      return formatString(value.value);
    case 'f':
      return formatFloat(value.value);
    case 'type':
      return formatType(value.value);
    case 'shape':
      return formatShape(value.value);
    case 'tensor':
      return formatTensor(value.value);
    case 'func':
      return value.value.name || '""';
    case 'placeholder':
      return `$${value.value}`;
    case 'list': {
      const items = listItems(value.value, SHOWN_ITEMS);
      const more = listLength(value.value) - items.length;
      return `[${items.join(', ')}${more > 0 ? `, … ${formatCount(more)} more` : ''}]`;
    }
    case undefined:
      // Very old graphs write an empty list as no value at all.
      return '[]';
    default:
      return String(value.value);
  }
}

/** Each item of a list as people write it. */
export function listItems(list: AttrValue_ListValue, limit: number = Infinity): string[] {
  const first = <Item>(items: Item[], format: (item: Item) => string): string[] => items.slice(0, limit).map(format);
  return [
    first(list.s, formatString),
    first(list.i, String),
    first(list.f, formatFloat),
    first(list.b, String),
    first(list.type, formatType),
    first(list.shape, formatShape),
    first(list.tensor, formatTensor),
    first(list.func, (func) => func.name),
  ].flat();
}

export function listOf(attr: AttrValue | undefined): AttrValue_ListValue | undefined {
  return attr?.value.case === 'list' ? attr.value.value : undefined;
}

export function listLength(list: AttrValue_ListValue | undefined): number {
  return list ? LIST_KINDS.reduce((length, kind) => length + list[kind].length, 0) : 0;
}

/** The value's type as an OpDef names it. An empty list is just `list`, and fits every list type. */
export function attrTypeOf({ value }: AttrValue): string {
  if (value.case === 'placeholder') return 'placeholder';
  if (value.case === undefined) return 'list';
  if (value.case !== 'list') return TYPE_NAMES[value.case];
  const kinds = LIST_KINDS.filter((kind) => value.value[kind].length > 0);
  return kinds.length > 0 ? `list(${kinds.map((kind) => TYPE_NAMES[kind]).join(', ')})` : 'list';
}

export function sameAttrValue(a: AttrValue, b: AttrValue): boolean {
  // Floats are compared as printed: NaN is a real default, and text formats round differently from binary.
  const byText = ['float', 'list(float)', 'list'].includes(attrTypeOf(a));
  if (!byText) return equals(AttrValueSchema, a, b);
  const text = (attr: AttrValue): string => {
    const list = listOf(attr);
    return list ? `[${listItems(list).join()}]` : formatAttrValue(attr);
  };
  return attrTypeOf(a) === attrTypeOf(b) && text(a) === text(b);
}

function formatString(bytes: Uint8Array): string {
  const text = JSON.stringify(decoder.decode(bytes.subarray(0, SHOWN_BYTES)));
  return bytes.length > SHOWN_BYTES ? `${text}… (${formatCount(bytes.length)} bytes)` : text;
}

/** The shortest decimal that reads back as the same 32-bit float. */
function formatFloat(value: number): string {
  for (let digits = 1; digits <= 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === Math.fround(value)) return String(rounded);
  }
  return String(value);
}

function formatType(dtype: number): string {
  return dtypeName(dtype) || 'invalid';
}

function formatTensor(tensor: TensorProto): string {
  const title = `${formatType(tensor.dtype)}${formatShape(tensor.tensorShape) || '[]'}`;
  const scalars = [
    ...tensor.floatVal.slice(0, 2).map(formatFloat),
    ...tensor.stringVal.slice(0, 2).map(formatString),
    ...[tensor.doubleVal, tensor.intVal, tensor.int64Val, tensor.boolVal].flatMap((all) => all.slice(0, 2).map(String)),
  ];
  return scalars.length === 1 ? `${title} of ${scalars[0]}` : `${title} tensor`;
}
