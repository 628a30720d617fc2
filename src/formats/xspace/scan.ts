import type { ByteSource, Span } from '../../model/source.ts';
import type { TraceBuilder } from '../../model/trace-builder.ts';
import type { ReadContext } from '../read-context.ts';
import { tagOf, WireType, type Cursor } from '../wire/cursor.ts';
import { scanFields } from '../wire/fields.ts';
import { EventMeaning, MEANING_BITS } from './event-meaning.ts';
import { EventRecord } from './event-record.ts';
import type { Plane } from './plane.ts';
import { Stat } from './stats.ts';

const { Varint, Bytes } = WireType;
const ID = tagOf(1, Varint);
const NAME = tagOf(2, Bytes);
const TIMESTAMP_NS = tagOf(3, Varint);
export const EVENTS = tagOf(4, Bytes);
const DISPLAY_ID = tagOf(10, Varint);
const DISPLAY_NAME = tagOf(11, Bytes);
const STEP_BITS = Stat.step_num | Stat.step_name;

/** Until lanes are given out, `builder.lane` holds this for an aggregated event, and 0 for any other. */
export const AGGREGATED = 1;

export interface Line extends Span {
  plane: Plane;
  id: bigint;
  displayId: bigint;
  name: string;
  displayName: string;
  timestampNs: bigint;
  /** Its events' places in push order. Their starts count from `timestampNs` until the lines are aligned. */
  firstRecord: number;
  endRecord: number;
  /** Its events that name a step. */
  stepRecords: { record: number; name: string; isNumbered: boolean }[];
}

export interface PlaneScan {
  /** Those with events. */
  lines: Line[];
  unnamedCount: number;
  cut: boolean;
}

/** The first pass over a plane's lines: start, length, label and kind of work of every event. */
export async function scanLines(
  source: ByteSource,
  plane: Plane,
  onDevice: boolean,
  builder: TraceBuilder,
  context: ReadContext,
): Promise<PlaneScan> {
  const record = new EventRecord(plane);
  const meaning = new EventMeaning(builder, record, onDevice);
  const { texts } = plane.statNames;
  const lines: Line[] = [];
  let line: Line;
  let cut = false;

  const noteStep = (): void => {
    const number = record.number(Stat.step_num);
    const text = texts.get(record.text(Stat.step_num) || record.text(Stat.step_name));
    const isNumbered = (record.bits & Stat.step_num) !== 0;
    line.stepRecords.push({
      record: builder.count - 1,
      name: Number.isNaN(number) ? text : String(number),
      isNumbered,
    });
  };
  const visit = (cursor: Cursor, tag: number, end: number, fieldOffset: number): void => {
    if (tag !== EVENTS) return readLineField(line, cursor, tag, end);
    record.read(cursor, end, MEANING_BITS | STEP_BITS);
    meaning.update();
    const lane = record.occurrences < 0 ? 0 : AGGREGATED;
    builder.push(lane, record.offsetPs / 1000, record.durationPs / 1000, meaning.label, meaning.work, fieldOffset);
    if ((record.bits & STEP_BITS) !== 0) noteStep();
  };

  for (const { start, end } of plane.lines) {
    const places = { start, end, firstRecord: builder.count, endRecord: 0 };
    line = { ...places, plane, id: 0n, displayId: 0n, name: '', displayName: '', timestampNs: 0n, stepRecords: [] };
    if ((await scanFields(source, line, context, visit)).cut) cut = true;
    line.endRecord = builder.count;
    if (line.endRecord > line.firstRecord) lines.push(line);
  }
  return { lines, unnamedCount: meaning.unnamedCount, cut };
}

function readLineField(line: Line, cursor: Cursor, tag: number, end: number): void {
  if (tag === NAME || tag === DISPLAY_NAME) {
    const { texts } = line.plane.statNames;
    line[tag === NAME ? 'name' : 'displayName'] = texts.get(texts.intern(cursor.bytes, cursor.pos, end));
  } else if (tag === ID || tag === DISPLAY_ID || tag === TIMESTAMP_NS) {
    cursor.int64();
    line[tag === ID ? 'id' : tag === DISPLAY_ID ? 'displayId' : 'timestampNs'] = cursor.lastBigInt();
  }
}
