import { Column } from '../model/columns.ts';
import { memoizeLatest } from '../model/memo.ts';
import { LinkKind } from '../model/trace-details.ts';
import { isCounted, Work, type TimeRange, type Trace } from '../model/trace.ts';
import { causeFinder } from './traced-causes.ts';
import { overlaps, rangeOf } from './window.ts';

export const TRACED_PATH_DEFINITION =
  'From the event that ended last, back through whatever each event waited for last: an input, a copy, its launch, or the kernel ahead of it.';

/** The chain that really ended a step. `runningNs` and `waitingNs` add up to `endNs - startNs`. */
export interface TracedPath extends TimeRange {
  /** In order of time. */
  events: Uint32Array;
  /** By place in `events`: the gap before it. */
  waitNs: Float64Array;
  /** By place in `events`: its time until the next one began. */
  runNs: Float64Array;
  /** Copies and transfers included. */
  runningNs: number;
  waitingNs: number;
  /** The part of `runningNs` that is copies and transfers. */
  transferNs: number;
}

/** `null` when the trace does not say which op reads which. */
export const tracedPath = memoizeLatest(async (trace: Trace, window: TimeRange | null): Promise<TracedPath | null> => {
  const links = await trace.details.links();
  const range = rangeOf(trace, window);
  const last = lastEvent(trace, range);
  if (last < 0 || !links.kind.includes(LinkKind.Data)) return null;
  const causeOf = causeFinder(trace, links, range);
  const chain = new Column(Uint32Array);
  for (let event = last; event >= 0; event = causeOf(event)) chain.push(event);
  return splitTime(trace, chain.finish().reverse(), range);
});

function lastEvent({ startNs, durationNs, work, eventCount }: Trace, range: TimeRange): number {
  let last = -1;
  let lastEndNs = -Infinity;
  for (let event = 0; event < eventCount; event++) {
    const endNs = startNs[event] + durationNs[event];
    if (endNs < lastEndNs || !isCounted(work[event]) || !overlaps(startNs[event], durationNs[event], range)) continue;
    last = event;
    lastEndNs = endNs;
  }
  return last;
}

function splitTime({ startNs, durationNs, work }: Trace, events: Uint32Array, range: TimeRange): TracedPath {
  const waitNs = new Float64Array(events.length);
  const runNs = new Float64Array(events.length);
  const path = {
    events,
    waitNs,
    runNs,
    runningNs: 0,
    waitingNs: 0,
    transferNs: 0,
    startNs: range.startNs,
    endNs: range.startNs,
  };
  events.forEach((event, place) => {
    const limitNs = place + 1 < events.length ? startNs[events[place + 1]] : range.endNs;
    const endNs = Math.max(Math.min(startNs[event] + durationNs[event], limitNs), path.endNs);
    const beginNs = work[event] === Work.Wait ? endNs : Math.max(startNs[event], path.endNs);
    path.waitingNs += waitNs[place] = beginNs - path.endNs;
    path.runningNs += runNs[place] = endNs - beginNs;
    if (work[event] === Work.Transfer) path.transferNs += runNs[place];
    path.endNs = endNs;
  });
  return path;
}
