import type { DescField, DescMessage } from '@bufbuild/protobuf';
import { RECORD_LISTS } from '../../formats/messages/record-lists.ts';
import { Cursor, WireType } from '../../formats/wire/cursor.ts';
import { headerIsWhole } from '../../formats/wire/fields.ts';
import { isPacked, wireFieldsOf, type WireField, type WireFields } from '../../formats/wire/schema.ts';
import { payloadHeader } from '../../formats/wire/spans.ts';
import { InputError } from '../../model/errors.ts';
import { LIMITS } from '../../model/limits.ts';
import { memoize } from '../../model/memo.ts';
import type { Span } from '../../model/source.ts';
import { OpDefSchema } from '../../proto/gen/op_def_pb.ts';
import { DeviceStepStatsSchema } from '../../proto/gen/step_stats_pb.ts';
import { XLineSchema } from '../../proto/gen/xplane_pb.ts';
import { PRIVATE_FIELDS, STRING_ATTRIBUTE_FIELDS, STRUCTURAL_ATTRIBUTES } from './policy.ts';

const EVENT_FIELDS = new Set<DescField | undefined>([DeviceStepStatsSchema.field.nodeStats, XLineSchema.field.events]);
const NOTHING = new Uint8Array(0);
const ELLIPSIS = new TextEncoder().encode('…');
const decoder = new TextDecoder();

/** What the policy says of a field that is shared, looked up once and not for each record. */
interface Rule {
  field: WireField;
  isEvent: boolean;
  isStringAttribute: boolean;
  isMapKey: boolean;
  /** For the fields of its message; found on first use, since schemas are recursive. */
  inner: Rules | null;
}

/** By field number. A private field has none, like an unknown one. */
type Rules = (Rule | undefined)[];

interface Edit extends Span {
  replacement: Uint8Array;
}

const rulesOf: (fields: WireFields) => Rules = memoize((fields) => {
  const rules: Rules = [];
  for (const field of fields.values()) {
    if (PRIVATE_FIELDS.has(field.declared!)) continue;
    rules[field.number] = {
      field,
      isEvent: EVENT_FIELDS.has(field.declared),
      isStringAttribute: STRING_ATTRIBUTE_FIELDS.has(field.declared!),
      isMapKey: !field.declared && !field.fields,
      inner: null,
    };
  }
  return rules;
});

/** A message without what `policy.ts` keeps private, and without the events whose offsets `keepsEvent` refuses. */
export function stripMessage(
  schema: DescMessage,
  bytes: Uint8Array,
  keepsEvent: (offset: number) => boolean,
): Uint8Array {
  const stripper = new Stripper(bytes, keepsEvent);
  stripper.editFields(rulesOf(wireFieldsOf(schema)), bytes.length, false, 0);
  if (stripper.edits.length === 0) return bytes;
  const output = new Uint8Array(bytes.length - stripper.savedBytes);
  let [read, written] = [0, 0];
  for (const { start, end, replacement } of stripper.edits) {
    output.set(bytes.subarray(read, start), written);
    output.set(replacement, (written += start - read));
    written += replacement.length;
    read = end;
  }
  output.set(bytes.subarray(read), written);
  return output;
}

/** Lists what must change on the wire: decoding a large trace would take gigabytes, and most of it stays as it is. */
class Stripper {
  /** In the order of the bytes. */
  readonly edits: Edit[] = [];
  savedBytes = 0;
  private readonly cursor: Cursor;
  private readonly keepsEvent: (offset: number) => boolean;

  constructor(bytes: Uint8Array, keepsEvent: (offset: number) => boolean) {
    this.cursor = new Cursor(bytes);
    this.keepsEvent = keepsEvent;
  }

  editFields(rules: Rules, end: number, inheritsStrings: boolean, depth: number): void {
    if (depth > LIMITS.nestingDepth)
      throw new InputError(`It nests more than ${LIMITS.nestingDepth} deep, which is the limit.`);
    const { cursor, edits } = this;
    let keepsStrings = inheritsStrings;
    while (cursor.pos < end) {
      const start = cursor.pos;
      if (end === cursor.bytes.length && !headerIsWhole(cursor)) return this.drop(start, end);
      const tag = cursor.uint();
      const rule = rules[tag >>> 3];
      const isShared = rule !== undefined && this.isShared(rule, tag & 7, start);
      if ((tag & 7) !== WireType.Bytes) {
        cursor.skip(tag, end);
        if (!isShared) this.drop(start, cursor.pos);
        continue;
      }
      const declaredEnd = cursor.payloadEnd(Infinity);
      const payload = cursor.pos;
      if (payload > end) throw cursor.damaged();
      const payloadEnd = Math.min(declaredEnd, end);
      // Where a file is cut short, its lists keep their complete records.
      if (isShared && (declaredEnd <= end || RECORD_LISTS.has(rule.field.message!))) {
        const { field } = rule;
        const firstEdit = edits.length;
        const savedBefore = this.savedBytes;
        if (field.fields) {
          rule.inner ??= rulesOf(field.fields());
          this.editFields(rule.inner, payloadEnd, keepsStrings || field.message === OpDefSchema, depth + 1);
        } else if (rule.isMapKey) {
          // The key of an attribute map decides for the value that follows it.
          keepsStrings = STRUCTURAL_ATTRIBUTES.has(decoder.decode(cursor.bytes.subarray(payload, payloadEnd)));
        } else if (rule.isStringAttribute && !keepsStrings && payloadEnd > payload) {
          this.replace(edits.length, payload, payloadEnd, ELLIPSIS);
        }
        const payloadBytes = payloadEnd - payload - (this.savedBytes - savedBefore);
        if (payloadBytes !== declaredEnd - payload)
          this.replace(firstEdit, start, payload, payloadHeader(field, payloadBytes));
      } else this.drop(start, payloadEnd);
      cursor.pos = payloadEnd;
    }
  }

  private isShared({ field, isEvent }: Rule, wireType: number, offset: number): boolean {
    return (wireType === field.wireType || isPacked(field, wireType)) && (!isEvent || this.keepsEvent(offset));
  }

  private drop(start: number, end: number): void {
    const last = this.edits.at(-1);
    if (last?.end !== start) return this.replace(this.edits.length, start, end, NOTHING);
    last.end = end;
    this.savedBytes += end - start;
  }

  private replace(place: number, start: number, end: number, replacement: Uint8Array): void {
    this.edits.splice(place, 0, { start, end, replacement });
    this.savedBytes += end - start - replacement.length;
  }
}
