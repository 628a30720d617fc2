import { create, ScalarType, toBinary, type DescMessage } from '@bufbuild/protobuf';
import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import fc from 'fast-check';

/** The usual encoding of a message given as plain fields. */
export const encode = (schema: DescMessage, fields): Uint8Array => toBinary(schema, create(schema, fields));

const FIXED_32 = [ScalarType.FLOAT, ScalarType.FIXED32, ScalarType.SFIXED32];
const FIXED_64 = [ScalarType.DOUBLE, ScalarType.FIXED64, ScalarType.SFIXED64];

const joined = (parts: Uint8Array[]) => Uint8Array.from(Buffer.concat(parts));
const delimited = (number, payload) => new BinaryWriter().tag(number, WireType.LengthDelimited).bytes(payload).finish();

/**
 * The same message as another writer might encode it, at every depth: fields in another order, scalars given twice,
 * messages split in two, packed lists unpacked, and unknown fields between them. It decodes to the same values.
 */
export function shuffleWire(schema: DescMessage, bytes: Uint8Array, seed: number): Uint8Array {
  const draws = fc.sample(fc.noBias(fc.nat(2 ** 20)), { seed, numRuns: 251 });
  let drawn = 0;
  return joined(
    shuffledFields(schema.fields, bytes, (bound) => (draws[drawn % 251] + Math.floor(drawn++ / 251)) % bound),
  );
}

function shuffledFields(fields, bytes: Uint8Array, pick: (bound: number) => number, addUnknown = true): Uint8Array[] {
  // Occurrences of one field keep their order, since that is the order of a list.
  const queues = new Map<number, Uint8Array[]>();
  for (const reader = new BinaryReader(bytes); reader.pos < reader.len;) {
    const start = reader.pos;
    const [number, wireType] = reader.tag();
    const payload = wireType === WireType.LengthDelimited ? reader.bytes() : (reader.skip(wireType, number), null);
    const field = fields.find((candidate) => candidate.number === number);
    const original = bytes.subarray(start, reader.pos);
    if (!queues.has(number)) queues.set(number, []);
    queues.get(number)!.push(...(field ? rewritten(field, original, wireType, payload, pick) : [original]));
  }
  if (addUnknown && pick(2) === 0) queues.set(0, [unknownField(pick)]);

  const waiting = [...queues.values()].filter((queue) => queue.length > 0);
  const shuffled: Uint8Array[] = [];
  while (waiting.length > 0) {
    const index = pick(waiting.length);
    shuffled.push(waiting[index].shift()!);
    if (waiting[index].length === 0) waiting.splice(index, 1);
  }
  return shuffled;
}

function rewritten(field, original, wireType, payload, pick): Uint8Array[] {
  const { number } = field;
  if (field.fieldKind === 'map') {
    // The library does not step over unknown fields inside a map entry, so there are none.
    const entry = field.message ? [{ number: 2, fieldKind: 'list', message: field.message }] : [];
    return [delimited(number, joined(shuffledFields(entry, payload, pick, false)))];
  }
  if (field.message) {
    const parts = shuffledFields(field.message.fields, payload, pick);
    if (field.fieldKind === 'list' || pick(3) > 0) return [delimited(number, joined(parts))];
    const middle = pick(parts.length + 1);
    return [delimited(number, joined(parts.slice(0, middle))), delimited(number, joined(parts.slice(middle)))];
  }
  if (field.fieldKind === 'list') {
    const isPacked = payload && field.scalar !== ScalarType.STRING && field.scalar !== ScalarType.BYTES;
    return isPacked && pick(2) === 0 ? unpacked(field, payload) : [original];
  }
  if (pick(4) > 0) return [original];
  if (wireType === WireType.Varint) return [new BinaryWriter().tag(number, wireType).uint32(1).finish(), original];
  return payload ? [delimited(number, Buffer.from('overwritten')), original] : [original];
}

function unpacked({ number, scalar }, payload): Uint8Array[] {
  let wireType = WireType.Varint;
  if (FIXED_32.includes(scalar)) wireType = WireType.Bit32;
  if (FIXED_64.includes(scalar)) wireType = WireType.Bit64;
  const items: Uint8Array[] = [];
  for (const reader = new BinaryReader(payload); reader.pos < reader.len;) {
    items.push(new BinaryWriter().tag(number, wireType).raw(reader.skip(wireType)).finish());
  }
  return items;
}

function unknownField(pick): Uint8Array {
  const number = 900 + pick(100_000);
  const writer = new BinaryWriter();
  const choices = [
    () => writer.tag(number, WireType.Varint).int64(-pick(1000)),
    () => writer.tag(number, WireType.Bit64).double(1.5),
    () => writer.tag(number, WireType.Bit32).float(1.5),
    () => writer.tag(number, WireType.LengthDelimited).string('\n\x12'.repeat(pick(100))),
  ];
  return choices[pick(choices.length)]().finish();
}
