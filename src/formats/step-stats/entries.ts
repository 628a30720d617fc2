import type { ByteSource, Span } from '../../model/source.ts';
import { QUIET } from '../read-context.ts';
import { tagOf, WireType, type Cursor } from '../wire/cursor.ts';
import { listFields, scanFields } from '../wire/fields.ts';
import { readAhead } from '../wire/read-ahead.ts';

const DEV_STATS = tagOf(1, WireType.Bytes);
export const NODE_STATS = tagOf(2, WireType.Bytes);

/** The DeviceStepStats messages of a StepStats, in the file's order. */
export async function listEntries(source: ByteSource, spans: Span[]): Promise<{ entries: Span[]; cut: boolean }> {
  const entries: Span[] = [];
  let cut = false;
  for (const span of spans) {
    for (const field of await listFields(source, span)) {
      if (field.tag === DEV_STATS) entries.push(field);
      cut ||= field.cut;
    }
  }
  return { entries, cut };
}

/** A pass over every record that became an event, in the file's order, with the cursor at the record. */
export type RecordPass = (visit: (cursor: Cursor, end: number, event: number) => void) => Promise<void>;

export function recordPass(source: ByteSource, entries: Span[], eventOfRecord: () => Int32Array): RecordPass {
  return async (visit) => {
    const buffered = readAhead(source);
    const events = eventOfRecord();
    let record = 0;
    for (const entry of entries) {
      await scanFields(buffered, entry, QUIET, (cursor, tag, end) => {
        const event = tag === NODE_STATS ? events[record++] : -1;
        if (event >= 0) visit(cursor, end, event);
      });
    }
  };
}
