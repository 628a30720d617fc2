import type { DescField, DescMessage } from '@bufbuild/protobuf';
import { RECORD_LISTS } from '../../formats/messages/record-lists.ts';
import { Cursor, WireType } from '../../formats/wire/cursor.ts';
import { headerIsWhole } from '../../formats/wire/fields.ts';
import { isPacked, wireFieldsOf, type WireField, type WireFields } from '../../formats/wire/schema.ts';
import { InputError } from '../../model/errors.ts';
import { LIMITS } from '../../model/limits.ts';
import { OpDefSchema } from '../../proto/gen/op_def_pb.ts';
import { DeviceStepStatsSchema } from '../../proto/gen/step_stats_pb.ts';
import { XLineSchema } from '../../proto/gen/xplane_pb.ts';
import { PRIVATE_FIELDS, STRING_ATTRIBUTE_FIELDS, STRUCTURAL_ATTRIBUTES } from './policy.ts';

const EVENT_FIELDS = new Set<DescField | undefined>([DeviceStepStatsSchema.field.nodeStats, XLineSchema.field.events]);
const ELLIPSIS = new TextEncoder().encode('…');
const decoder = new TextDecoder();

/** A message without what `policy.ts` keeps private, and without the events whose offsets `keepsEvent` refuses. */
export function stripMessage(
  schema: DescMessage,
  bytes: Uint8Array,
  keepsEvent: (offset: number) => boolean,
): Uint8Array {
  const stripper = new Stripper(bytes, keepsEvent);
  stripper.copyFields(wireFieldsOf(schema), bytes.length, false, 0);
  return stripper.output.subarray(0, stripper.written);
}

/** Works on the wire, since decoding a large trace into objects would take gigabytes. No field ever grows. */
class Stripper {
  readonly output: Uint8Array;
  written = 0;
  private readonly cursor: Cursor;
  private readonly keepsEvent: (offset: number) => boolean;

  constructor(bytes: Uint8Array, keepsEvent: (offset: number) => boolean) {
    this.cursor = new Cursor(bytes);
    this.output = new Uint8Array(bytes.length);
    this.keepsEvent = keepsEvent;
  }

  copyFields(fields: WireFields, end: number, inheritsStrings: boolean, depth: number): void {
    if (depth > LIMITS.nestingDepth)
      throw new InputError(`It nests more than ${LIMITS.nestingDepth} deep, which is the limit.`);
    const { cursor } = this;
    let keepsStrings = inheritsStrings;
    while (cursor.pos < end && headerIsWhole(cursor)) {
      const start = cursor.pos;
      const tag = cursor.uint();
      const tagEnd = cursor.pos;
      const field = fields.get(tag >>> 3);
      const isShared = field !== undefined && this.isShared(field, tag & 7, start);
      if ((tag & 7) !== WireType.Bytes) {
        cursor.skip(tag, end);
        if (isShared) this.copy(start, cursor.pos);
        continue;
      }
      const declaredEnd = cursor.payloadEnd(Infinity);
      const payload = cursor.pos;
      const payloadEnd = Math.min(declaredEnd, end);
      // Where a file is cut short, its lists keep their complete records.
      if (isShared && (declaredEnd <= end || RECORD_LISTS.has(field.message!))) {
        this.copy(start, tagEnd);
        const lengthAt = this.written;
        const payloadAt = (this.written += payload - tagEnd);
        if (field.fields)
          this.copyFields(field.fields(), payloadEnd, keepsStrings || field.message === OpDefSchema, depth + 1);
        else if (keepsStrings || !STRING_ATTRIBUTE_FIELDS.has(field.declared!)) this.copy(payload, payloadEnd);
        else if (payloadEnd - payload >= ELLIPSIS.length)
          for (const byte of ELLIPSIS) this.output[this.written++] = byte;
        this.writeLength(lengthAt, payloadAt);
        // The key of an attribute map decides for the value that follows it.
        if (!field.declared && !field.fields)
          keepsStrings = STRUCTURAL_ATTRIBUTES.has(decoder.decode(cursor.bytes.subarray(payload, payloadEnd)));
      }
      cursor.pos = payloadEnd;
    }
  }

  private isShared(field: WireField, wireType: number, offset: number): boolean {
    if (wireType !== field.wireType && !isPacked(field, wireType)) return false;
    return EVENT_FIELDS.has(field.declared) ? this.keepsEvent(offset) : !PRIVATE_FIELDS.has(field.declared!);
  }

  private copy(start: number, end: number): void {
    const {
      output,
      cursor: { bytes },
    } = this;
    let { written } = this;
    for (let at = start; at < end; at++) output[written++] = bytes[at];
    this.written = written;
  }

  /** Fills the room left for a length prefix, closing up what the shorter payload does not need. */
  private writeLength(lengthAt: number, payloadAt: number): void {
    const length = this.written - payloadAt;
    let at = lengthAt;
    let rest = length;
    for (; rest >= 0x80; rest >>>= 7) this.output[at++] = (rest & 0x7f) | 0x80;
    this.output[at++] = rest;
    if (at < payloadAt) this.output.copyWithin(at, payloadAt, this.written);
    this.written = at + length;
  }
}
