import { ScalarType } from '@bufbuild/protobuf';
import { BinaryReader } from '@bufbuild/protobuf/wire';
import { looksLikeText } from '../recognise/text-sample.ts';
import { WireType } from '../wire/cursor.ts';
import type { WireField } from '../wire/schema.ts';
import type { RawNode } from './node.ts';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const UNKNOWN_TYPES = ['varint', 'fixed64', 'bytes', 'group', 'group', 'fixed32'];
const FLOAT_DIGITS = 9;
const ZEROS = new Uint8Array(8);

const NUMBER_READERS = new Map<ScalarType | undefined, (reader: BinaryReader) => number | bigint | string | boolean>([
  [ScalarType.BOOL, (reader) => reader.bool()],
  [ScalarType.DOUBLE, (reader) => reader.double()],
  [ScalarType.FLOAT, (reader) => shortestFloat(reader.float())],
  [ScalarType.INT32, (reader) => reader.int32()],
  [ScalarType.INT64, (reader) => reader.int64()],
  [ScalarType.SINT32, (reader) => reader.sint32()],
  [ScalarType.SINT64, (reader) => reader.sint64()],
  [ScalarType.SFIXED32, (reader) => reader.sfixed32()],
  [ScalarType.SFIXED64, (reader) => reader.sfixed64()],
]);

/** 0.1, and not the 0.10000000149011612 that a float becomes as a double. */
function shortestFloat(value: number): number {
  for (let digits = 1; digits < FLOAT_DIGITS; digits++) {
    if (Math.fround(Number(value.toPrecision(digits))) === value) return Number(value.toPrecision(digits));
  }
  return Number(value.toPrecision(FLOAT_DIGITS));
}

function isNumeric({ wireType }: WireField): boolean {
  return wireType === WireType.Varint || wireType === WireType.Fixed32 || wireType === WireType.Fixed64;
}

/** A value as people read it: an enum by name, a 64-bit integer exactly, bytes as text or else in hexadecimal. */
export function scalarText(field: WireField, bytes: Uint8Array): string {
  if (!isNumeric(field)) {
    const text = decoder.decode(bytes);
    // A preview can end inside a character.
    const isText =
      field.scalar === ScalarType.STRING || (looksLikeText(bytes) && !text.slice(0, -1).includes('\ufffd'));
    return isText ? text : Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(' ');
  }
  const reader = new BinaryReader(bytes.length > 0 ? bytes : ZEROS);
  const read = NUMBER_READERS.get(field.scalar);
  if (field.enum) {
    const number = reader.int32();
    return field.enum.value[number]?.name ?? String(number);
  }
  if (read) return String(read(reader));
  if (field.wireType === WireType.Varint) return String(reader.uint64());
  return String(field.wireType === WireType.Fixed32 ? reader.fixed32() : reader.fixed64());
}

export function scalarKind(field: WireField): RawNode['kind'] {
  if (field.enum || field.scalar === ScalarType.BOOL) return 'name';
  return isNumeric(field) ? 'number' : 'text';
}

/** As a `.proto` file names it. */
export function typeName(field: WireField): string {
  if (field.fields && !field.message) return `map<${[...field.fields().values()].map(typeName).join(', ')}>`;
  const named = field.message ?? field.enum;
  if (named) return named.name;
  return field.scalar ? ScalarType[field.scalar].toLowerCase() : `unknown ${UNKNOWN_TYPES[field.wireType]}`;
}
