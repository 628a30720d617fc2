import { DataType, type TensorShapeProto } from '../proto/gen/tensor_pb.ts';

/** As people write it: `float`, `int32`, `float_ref`. Empty for a type that was not recorded. */
export function dtypeName(dtype: number): string {
  if (dtype === 0) return '';
  const name: string | undefined = DataType[dtype];
  return name?.replace(/^DT_/, '').toLowerCase() ?? `dtype ${dtype}`;
}

/** `[32, ?, 3]`; `[]` is a scalar and `?` an unknown rank. */
export function formatDims(dims: readonly (number | bigint)[] | null): string {
  return dims ? `[${dims.map((size) => (size < 0 ? '?' : size)).join(', ')}]` : '?';
}

/** Empty for a shape that was not recorded. */
export function formatShape(shape: TensorShapeProto | undefined): string {
  return shape ? formatDims(shape.unknownRank ? null : shape.dim.map((dim) => dim.size)) : '';
}
