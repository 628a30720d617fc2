import type { ByteSource, Span } from '../../model/source.ts';
import { TraceBuilder } from '../../model/trace-builder.ts';
import { Work } from '../../model/trace.ts';
import { parseDeviceName } from '../devices/device-name.ts';
import type { LaneSource } from '../devices/place-events.ts';
import type { ReadContext } from '../read-context.ts';
import { tagOf, WireType, type Cursor } from '../wire/cursor.ts';
import { scanFields } from '../wire/fields.ts';
import { readAhead } from '../wire/read-ahead.ts';
import { NODE_STATS } from './entries.ts';
import { recordLabeller } from './record-label.ts';
import { RecordHead } from './record.ts';

const DEVICE = tagOf(1, WireType.Bytes);
const THREAD_NAMES = tagOf(3, WireType.Bytes);
const MAP_KEY = tagOf(1, WireType.Varint);
const MAP_VALUE = tagOf(2, WireType.Bytes);
/** Fewer than any real record takes. */
const BYTES_PER_RECORD = 32;

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export interface Scan {
  /** Its events' lanes index `sources`. */
  builder: TraceBuilder;
  sources: LaneSource[];
  originMicros: number;
  cut: boolean;
}

/** The first pass: name, start and length of every record. */
export async function scanEntries(
  source: ByteSource,
  entries: Span[],
  context: ReadContext,
  originMicros?: number,
): Promise<Scan> {
  const builder = new TraceBuilder(entries.reduce((sum, { start, end }) => sum + end - start, 0) / BYTES_PER_RECORD);
  const buffered = readAhead(source);
  const head = new RecordHead(originMicros);
  const labelOf = recordLabeller(builder);
  const sources: LaneSource[] = [];
  let cut = false;
  let deviceName = '';
  const threadNames = new Map<number, string>();

  const visit = (cursor: Cursor, tag: number, end: number, fieldOffset: number): void => {
    if (tag === NODE_STATS) {
      head.read(cursor, end);
      const label = labelOf(cursor.bytes, head);
      // The device's name can come last, so the lane holds the thread id until the entry ends.
      builder.push(head.threadId, head.startNs, head.durationNs, label, Work.Cpu, fieldOffset);
    } else if (tag === DEVICE) deviceName = decoder.decode(cursor.bytes.subarray(cursor.pos, end));
    else if (tag === THREAD_NAMES) readThreadName(cursor, end, threadNames);
  };

  for (const entry of entries) {
    const firstEvent = builder.count;
    deviceName = '';
    threadNames.clear();
    if ((await scanFields(buffered, entry, context, visit)).cut) cut = true;
    const lanes = builder.lane.subarray(firstEvent, builder.count);
    const { view } = parseDeviceName(deviceName);
    if (view === 'executor') labelAsOps(builder, firstEvent);
    if (view === 'host-trace') splitByThread(lanes, deviceName, threadNames, sources);
    else lanes.fill(sources.push({ deviceName }) - 1);
  }
  return { builder, sources, originMicros: head.originMicros, cut };
}

/** All that an executor runs is a node, even when its record has no label to say of which op. */
function labelAsOps({ labels, label, count }: TraceBuilder, firstEvent: number): void {
  for (let event = firstEvent; event < count; event++) {
    if (labels.isOp.values[label[event]] === 1) continue;
    const name = labels.name.values[label[event]];
    label[event] = labels.ofOp(name, name, name);
  }
}

function splitByThread(lanes: Int32Array, deviceName: string, names: Map<number, string>, sources: LaneSource[]): void {
  const sourceOfThread = new Map<number, number>();
  for (let index = 0; index < lanes.length; index++) {
    let source = sourceOfThread.get(lanes[index]);
    if (source === undefined) {
      const id = lanes[index] >>> 0;
      source = sources.push({ deviceName, thread: { id, name: names.get(id) ?? '' } }) - 1;
      sourceOfThread.set(lanes[index], source);
    }
    lanes[index] = source;
  }
}

function readThreadName(cursor: Cursor, end: number, names: Map<number, string>): void {
  let id = 0;
  let name = '';
  while (cursor.pos < end) {
    const tag = cursor.uint();
    if (tag === MAP_KEY) id = cursor.int32() >>> 0;
    else if (tag === MAP_VALUE) {
      const nameEnd = cursor.payloadEnd(end);
      name = decoder.decode(cursor.bytes.subarray(cursor.pos, nameEnd));
      cursor.pos = nameEnd;
    } else cursor.skip(tag, end);
  }
  names.set(id, name);
}
