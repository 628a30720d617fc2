import { ScalarType, type DescEnum, type DescField, type DescMessage } from '@bufbuild/protobuf';
import { memoize } from '../../model/memo.ts';
import { WireType } from './cursor.ts';

/** A field as the wire sees it: a map is a repeated message of a key and a value. */
export interface WireField {
  name: string;
  number: number;
  repeated: boolean;
  /** Of one value. Repeated numbers can also come packed. */
  wireType: number;
  /** An enum is an int32. */
  scalar?: ScalarType;
  enum?: DescEnum;
  /** The fields of a message or of a map's entry, by number. */
  fields?: () => WireFields;
  /** Absent for the key and value of a map's entry. */
  declared?: DescField;
  message?: DescMessage;
}

export type WireFields = Map<number, WireField>;

export const wireFieldsOf: (schema: DescMessage) => WireFields = memoize(
  (schema) => new Map(schema.fields.map((field) => [field.number, describe(field)])),
);

function describe(field: DescField): WireField {
  const identity = { name: field.name, number: field.number, declared: field };
  if (field.fieldKind !== 'map') return { ...identity, repeated: field.fieldKind === 'list', ...valueOf(field) };
  const entry: WireFields = new Map([
    [1, { name: 'key', number: 1, repeated: false, ...valueOf({ scalar: field.mapKey }) }],
    [2, { name: 'value', number: 2, repeated: false, ...valueOf(field) }],
  ]);
  return { ...identity, repeated: true, wireType: WireType.Bytes, fields: () => entry };
}

function valueOf(
  type: Pick<WireField, 'scalar' | 'enum' | 'message'>,
): Omit<WireField, 'name' | 'number' | 'repeated'> {
  const { message, scalar = ScalarType.INT32 } = type;
  if (message) return { wireType: WireType.Bytes, message, fields: () => wireFieldsOf(message) };
  return { wireType: SCALAR_WIRE_TYPES.get(scalar) ?? WireType.Varint, scalar, enum: type.enum };
}

const SCALAR_WIRE_TYPES = new Map<ScalarType, number>([
  [ScalarType.STRING, WireType.Bytes],
  [ScalarType.BYTES, WireType.Bytes],
  [ScalarType.DOUBLE, WireType.Fixed64],
  [ScalarType.FIXED64, WireType.Fixed64],
  [ScalarType.SFIXED64, WireType.Fixed64],
  [ScalarType.FLOAT, WireType.Fixed32],
  [ScalarType.FIXED32, WireType.Fixed32],
  [ScalarType.SFIXED32, WireType.Fixed32],
]);

export function isPacked(field: WireField, wireType: number): boolean {
  return field.repeated && wireType === WireType.Bytes && field.wireType !== WireType.Bytes;
}
