import { clippedNs, endEventIn, ALL_TIME, overlaps } from '../analysis/window.ts';
import { LINK_CATEGORIES, WORK_CATEGORIES, type ExportedOutline } from '../formats/chrome/exported.ts';
import { FreeRows } from '../layout/timeline/free-rows.ts';
import { groupByKey, type Groups } from '../model/columns.ts';
import type { EventLinks } from '../model/trace-details.ts';
import { deviceTitle, Work, type Lane, type TimeRange, type Trace } from '../model/trace.ts';
import { counterRecords, microseconds } from './chrome-counters.ts';

/** Short enough that the strings of a piece die young, which costs the garbage collector nothing. */
const PIECE_CHARACTERS = 1 << 16;

/** The trace as Chrome JSON, in pieces. Events are cut to the window. */
export async function* chromeJson(trace: Trace, window: TimeRange | null): AsyncIterable<string> {
  const range = window ?? ALL_TIME;
  const sections = [
    processRecords(trace),
    new SliceWriter(trace, range, await trace.details.links()).records(),
    await counterRecords(trace, window),
  ];
  let piece = `{"displayTimeUnit":"ns","baseTimeNanoseconds":${trace.originNs},"traceEvents":[`;
  let separator = '\n';
  for (const section of sections) {
    for (const record of section) {
      piece += separator + record;
      separator = ',\n';
      if (piece.length < PIECE_CHARACTERS) continue;
      yield piece;
      piece = '';
    }
  }
  yield `${piece}\n],"stepscope":${JSON.stringify(outlineOf(trace, range))}}\n`;
}

function outlineOf({ devices, lanes, steps }: Trace, range: TimeRange): ExportedOutline {
  return {
    devices,
    lanes: lanes.map(({ firstEvent: _first, endEvent: _end, ...info }) => info),
    steps: steps.filter(({ startNs, endNs }) => startNs >= range.startNs && endNs <= range.endNs),
  };
}

function metadata(name: string, pid: number, tid: number, args: object): string {
  return JSON.stringify({ ph: 'M', cat: '__metadata', name, pid, tid, ts: 0, args });
}

function* processRecords({ devices }: Trace): Generator<string> {
  for (const [index, device] of devices.entries()) {
    yield metadata('process_name', index + 1, 0, { name: deviceTitle(device) });
    yield metadata('process_sort_index', index + 1, 0, { sort_index: index });
  }
}

class SliceWriter {
  private readonly trace: Trace;
  private readonly range: TimeRange;
  private readonly links: EventLinks;
  private readonly outgoing: Groups;
  private readonly incoming: Groups;
  private readonly labelTexts: string[] = [];
  private threadCount = 0;

  constructor(trace: Trace, range: TimeRange, links: EventLinks) {
    this.trace = trace;
    this.range = range;
    this.links = links;
    this.outgoing = groupByKey(links.from, trace.eventCount);
    this.incoming = groupByKey(links.to, trace.eventCount);
  }

  *records(): Generator<string> {
    const inOrder = [...this.trace.lanes.entries()].sort(([, a], [, b]) => a.device - b.device || a.rank - b.rank);
    for (const [index, lane] of inOrder) yield* this.laneRecords(lane, index);
  }

  private *laneRecords(lane: Lane, index: number): Generator<string> {
    const { trace, range, links, outgoing, incoming } = this;
    const pid = lane.device + 1;
    const firstTid = this.threadCount + 1;
    const rowOf = rowPacker(lane.nests);
    // A trace read from Chrome JSON does not count its instants as records, and will not when read back.
    const hasInstants = trace.recordCount < trace.eventCount;
    const endEvent = endEventIn(trace, lane, range);
    for (let event = lane.firstEvent; event < endEvent; event++) {
      if (!this.isInRange(event)) continue;
      const ts = microseconds(Math.max(trace.startNs[event], range.startNs));
      const dur = microseconds(clippedNs(trace.startNs[event], trace.durationNs[event], range));
      const tid = firstTid + rowOf(ts, ts + dur);
      while (this.threadCount < tid) {
        const thread = ++this.threadCount;
        const name =
          lane.name + (thread > firstTid ? `, row ${thread - firstTid + 1}` : '') + (lane.mirror ? ', repeated' : '');
        yield metadata('thread_name', pid, thread, { name, stepscope_lane: index });
        yield metadata('thread_sort_index', pid, thread, { sort_index: thread });
      }
      const place = `"pid":${pid},"tid":${tid},"ts":${ts}`;
      const work = trace.work[event];
      const phase = hasInstants && work === Work.Marker && dur === 0 ? '"i","s":"t"' : `"X","dur":${dur}`;
      yield `{"ph":${phase},"cat":"${WORK_CATEGORIES[work]}",${place},${this.labelText(trace.label[event])}}`;
      for (let at = incoming.start[event]; at < incoming.start[event + 1]; at++) {
        const link = incoming.items[at];
        if (this.isInRange(links.from[link])) yield this.flow('"f","bp":"e"', link, place);
      }
      for (let at = outgoing.start[event]; at < outgoing.start[event + 1]; at++) {
        const link = outgoing.items[at];
        if (this.isInRange(links.to[link])) yield this.flow('"s"', link, place);
      }
    }
  }

  private isInRange(event: number): boolean {
    return overlaps(this.trace.startNs[event], this.trace.durationNs[event], this.range);
  }

  private flow(phase: string, link: number, place: string): string {
    return `{"ph":${phase},"cat":"${LINK_CATEGORIES[this.links.kind[link]]}","name":"link","id":${link + 1},${place}}`;
  }

  private labelText(label: number): string {
    const { strings, labels } = this.trace;
    return (this.labelTexts[label] ??= JSON.stringify({
      name: strings.get(labels.name[label]),
      args: labels.isOp[label] ? { name: strings.get(labels.node[label]), op: strings.get(labels.op[label]) } : {},
    }).slice(1, -1));
  }
}

/**
 * Viewers drop a slice that overlaps another of its thread without nesting, so each such slice gets a further thread.
 * It compares microseconds as they will: a sum rounded up can make neighbours overlap.
 */
function rowPacker(nests: boolean): (startUs: number, endUs: number) => number {
  const free = new FreeRows();
  const openEndsUs: number[] = [];
  return (startUs, endUs) => {
    if (nests) {
      while (openEndsUs.length > 0 && openEndsUs[openEndsUs.length - 1] <= startUs) openEndsUs.pop();
      if (endUs <= (openEndsUs.at(-1) ?? Infinity)) {
        openEndsUs.push(endUs);
        return 0;
      }
    }
    const row = free.firstFree(nests ? 1 : 0, startUs);
    free.occupy(row, endUs);
    return row;
  };
}
