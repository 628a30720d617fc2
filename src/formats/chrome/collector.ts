import { Column } from '../../model/columns.ts';
import { TraceBuilder } from '../../model/trace-builder.ts';
import { Work } from '../../model/trace.ts';
import { Counters } from './counters.ts';
import { Keys } from '../../model/keys.ts';
import { Arg, argBits, Key, Phase, type TraceRecord } from './record.ts';
import { SliceKinds } from './slice-kinds.ts';
import { Spans } from './spans.ts';
import { Threads } from './threads.ts';

/** Few slices are shorter, so the columns seldom have to grow. */
const SHORT_RECORD_BYTES = 80;
/** Beyond epoch nanoseconds, which some writers put in `ts` by mistake. */
const LARGEST_ORIGIN_US = 1e19;
const RARE_ARGS = argBits(Arg.step_num, Arg.correlation, Arg.correlation_id);

/** The first pass: what the first paint needs. Each event is pushed with its thread's index as its lane. */
export class Collector {
  readonly builder: TraceBuilder;
  readonly threads = new Threads();
  readonly counters = new Counters(this.threads);
  readonly spans = new Spans();
  /** Events with a `step_num`, by their place in push order. */
  readonly stepNames = new Map<number, string>();
  /** Events with the id that joins a launch to its device work. */
  readonly correlated = { event: new Column(Uint32Array), id: new Column(Float64Array) };
  /** Events that take another label on a device. */
  readonly relabelled = { event: new Column(Uint32Array), label: new Column(Uint32Array) };
  /** Times count from this `ts`: the first in the file, unless given. */
  originUs: number;
  slices = 0;
  untimedRecords = 0;
  hasFlows = false;
  hasAllocations = false;
  hasSnapshots = false;
  private sliceArgs = 0;
  private readonly kinds: SliceKinds;
  private readonly spanKeys = new Keys();

  constructor(sourceBytes: number, originUs: number = NaN) {
    this.builder = new TraceBuilder(sourceBytes / SHORT_RECORD_BYTES);
    this.kinds = new SliceKinds(this.builder);
    this.originUs = originUs;
  }

  anySliceHas(arg: number): boolean {
    return (this.sliceArgs & argBits(arg)) !== 0;
  }

  readonly visit = (record: TraceRecord): void => {
    const { phase, members } = record;
    if (phase !== Phase.Slice) return this.visitOther(record, phase);
    const startNs = this.timeNs(record);
    if (!Number.isNaN(startNs)) this.pushSlice(record, startNs, members.thousandthsFrom(members.find(Key.dur), 0));
  };

  private visitOther(record: TraceRecord, phase: number): void {
    switch (phase) {
      case Phase.Metadata:
        return this.threads.readMetadata(record);
      case Phase.Counter:
        if (!record.members.has(Key.entries)) return this.counters.read(record, this.timeNs(record));
        return this.counters.readEntries(record, (timeUs) => (timeUs - this.originFor(timeUs)) * 1000);
      case Phase.Begin:
      case Phase.End:
        return this.readEdge(record, phase === Phase.Begin, false);
      case Phase.AsyncBegin:
      case Phase.OldAsyncBegin:
        return this.readEdge(record, true, true);
      case Phase.AsyncEnd:
      case Phase.OldAsyncEnd:
        return this.readEdge(record, false, true);
      case Phase.Instant:
      case Phase.OldInstant:
      case Phase.Mark:
      case Phase.AsyncInstant:
        return this.readInstant(record, phase === Phase.AsyncInstant);
      case Phase.FlowStart:
      case Phase.FlowStep:
        this.hasFlows = true;
        return;
      case Phase.Snapshot:
        this.hasSnapshots = true;
    }
  }

  private pushSlice(record: TraceRecord, startNs: number, durationNs: number): number {
    const { kinds } = this;
    kinds.read(record);
    const thread = this.threads.indexOf(record);
    const event = this.builder.push(thread, startNs, durationNs, kinds.label, kinds.work, record.offset);
    this.slices++;
    if (kinds.deviceLabel !== kinds.label) {
      this.relabelled.event.push(event);
      this.relabelled.label.push(kinds.deviceLabel);
    }
    this.sliceArgs |= record.args.fieldsPresent;
    if (record.members.has(Key.bind_id)) this.hasFlows = true;
    if ((record.args.fieldsPresent & RARE_ARGS) !== 0) this.readRareArgs(record, event);
    return event;
  }

  private readRareArgs(record: TraceRecord, event: number): void {
    if (record.args.has(Arg.step_num)) this.stepNames.set(event, record.argText(Arg.step_num));
    const id = record.argNumber(record.args.has(Arg.correlation) ? Arg.correlation : Arg.correlation_id);
    if (Number.isNaN(id)) return;
    this.correlated.event.push(event);
    this.correlated.id.push(id);
  }

  private pushMarker(record: TraceRecord, startNs: number, isAsync: boolean): number {
    const { builder } = this;
    const label = builder.labels.ofName(record.intern(Key.name, builder.strings));
    return builder.push(this.threads.indexOf(record, isAsync), startNs, 0, label, Work.Marker, record.offset);
  }

  private readInstant(record: TraceRecord, isAsync: boolean): void {
    const timeNs = this.timeNs(record);
    if (Number.isNaN(timeNs)) return;
    if (record.isAllocation) {
      this.hasAllocations = this.threads.all[this.threads.indexOf(record)].process.allocates = true;
      this.counters.readTotalAllocated(record, timeNs);
    } else this.pushMarker(record, timeNs, isAsync);
  }

  private readEdge(record: TraceRecord, begins: boolean, isAsync: boolean): void {
    const timeNs = this.timeNs(record);
    if (Number.isNaN(timeNs)) return;
    const key = isAsync ? this.asyncKey(record) : this.spanKeys.of(this.threads.indexOf(record), 0, 0);
    const name = isAsync ? record.intern(Key.name, this.builder.strings) : 0;
    if (!begins) this.spans.end(key, timeNs, name, record.args.count > 0 ? record.offset : NaN);
    else if (!isAsync) this.spans.begin(key, timeNs, name, this.pushSlice(record, timeNs, 0));
    else {
      this.slices++;
      this.spans.begin(key, timeNs, name, this.pushMarker(record, timeNs, true));
    }
  }

  /** The last part is never 0, which marks the key of a thread. */
  private asyncKey(record: TraceRecord): number {
    const { texts } = this.spanKeys;
    return this.spanKeys.of(record.internId(texts), record.intern(Key.cat, texts), 1 + record.internIdScope(texts));
  }

  private timeNs(record: TraceRecord): number {
    if (Number.isNaN(this.originUs)) this.originFor(record.timeNs(0) / 1000);
    const timeNs = record.timeNs(this.originUs);
    if (Number.isNaN(timeNs)) this.untimedRecords++;
    return timeNs;
  }

  private originFor(timeUs: number): number {
    if (Number.isNaN(this.originUs) && Math.abs(timeUs) < LARGEST_ORIGIN_US) this.originUs = Math.trunc(timeUs);
    return this.originUs;
  }
}
