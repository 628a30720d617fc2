import { bisectLeft, bisectRight } from 'd3-array';
import { Column } from '../../model/columns.ts';
import { memoize, memoizeLatest } from '../../model/memo.ts';
import type { Trace } from '../../model/trace.ts';
import type { BucketedRange } from '../time-viewport.ts';
import { firstStartingAt, laneRows, type LaneRows } from './rows.ts';
import { ZoomIndex } from './zoom-index.ts';

export interface RowSpan {
  lane: number;
  firstRow: number;
  endRow: number;
}

/** What is drawn: one event, or all those of a row that are shorter than a bucket and start in the same one. */
export interface Slices {
  /** The rows asked for, in order: the nth has the slices `rowStart[n]` up to `rowStart[n + 1]`. */
  rowStart: Uint32Array;
  startNs: Float64Array;
  endNs: Float64Array;
  /** The event that stands for the slice: a lit one if it has any, else its longest. */
  event: Uint32Array;
  eventCount: Uint32Array;
}

/** Events that stand out from the rest, such as a search's matches. */
export interface Highlight {
  has(event: number): boolean;
}

const zoomIndexer = memoize((trace: Trace) =>
  memoize((rows: LaneRows) => new ZoomIndex(rows.events, trace.durationNs)),
);

const litPositionFinder = memoize((highlight: Highlight) =>
  memoize(({ events }: LaneRows) => {
    const positions = new Column(Uint32Array, 16);
    for (let position = 0; position < events.length; position++) {
      if (highlight.has(events[position])) positions.push(position);
    }
    return positions.finish();
  }),
);

/** Costs in proportion to rows times buckets, however many events the range holds. The result is shared. */
export function slicesIn(trace: Trace, spans: RowSpan[], range: BucketedRange, highlight: Highlight | null): Slices {
  const { slices, firstPosition } = latestSlices(trace, { spans, range });
  if (!highlight) return slices;
  const event = slices.event.slice();
  let nthRow = 0;
  for (const { lane, firstRow, endRow } of spans) {
    const rows = laneRows(trace, lane);
    const lit = litPositionFinder(highlight)(rows);
    const firstSlice = slices.rowStart[nthRow];
    const endSlice = slices.rowStart[(nthRow += endRow - firstRow)];
    for (let slice = firstSlice, nextLit = 0; slice < endSlice && nextLit < lit.length; slice++) {
      const from = firstPosition[slice];
      if (lit[nextLit] < from) nextLit = bisectLeft(lit, from, nextLit);
      if (nextLit < lit.length && lit[nextLit] < from + slices.eventCount[slice])
        event[slice] = rows.events[lit[nextLit]];
    }
  }
  return { ...slices, event };
}

/** Kept, since a search or a selection lights the same slices anew. */
const latestSlices = memoizeLatest(cutIntoSlices);

function cutIntoSlices(
  trace: Trace,
  { spans, range }: { spans: RowSpan[]; range: BucketedRange },
): { slices: Slices; firstPosition: Uint32Array } {
  const { startNs, durationNs } = trace;
  const { bucketNs } = range;
  const rowStart = new Column(Uint32Array);
  const starts = new Column(Float64Array, 4096);
  const ends = new Column(Float64Array, 4096);
  const shown = new Column(Uint32Array, 4096);
  const counts = new Column(Uint32Array, 4096);
  const positions = new Column(Uint32Array, 4096);

  for (const { lane, firstRow, endRow } of spans) {
    const rows = laneRows(trace, lane);
    const { events } = rows;
    const index = zoomIndexer(trace)(rows);
    for (let row = firstRow; row < endRow; row++) {
      rowStart.push(starts.length);
      const rowEnd = rows.rowStart[row + 1];
      let from = firstStartingAt(startNs, events, rows.rowStart[row], rowEnd, range.startNs);
      if (from > rows.rowStart[row] && startNs[events[from - 1]] + durationNs[events[from - 1]] > range.startNs) from--;
      while (from < rowEnd && startNs[events[from]] <= range.endNs) {
        const first = events[from];
        let end = from + 1;
        if (durationNs[first] < bucketNs) {
          end = firstStartingAt(startNs, events, end, rowEnd, (Math.floor(startNs[first] / bucketNs) + 1) * bucketNs);
          if (durationNs[events[end - 1]] >= bucketNs) end--;
        }
        const last = events[end - 1];
        starts.push(startNs[first]);
        ends.push(startNs[last] + durationNs[last]);
        shown.push(index.longest(from, end));
        counts.push(end - from);
        positions.push(from);
        from = end;
      }
    }
  }
  rowStart.push(starts.length);
  // Copies, because a view would carry its whole buffer out of the worker.
  const slices = {
    rowStart: rowStart.finish().slice(),
    startNs: starts.finish().slice(),
    endNs: ends.finish().slice(),
    event: shown.finish().slice(),
    eventCount: counts.finish().slice(),
  };
  return { slices, firstPosition: positions.finish() };
}

/** The slice of the nth row that is at `timeNs`, or else the nearest within `toleranceNs`; -1 if there is none. */
export function sliceAt(slices: Slices, nthRow: number, timeNs: number, toleranceNs: number): number {
  const first = slices.rowStart[nthRow];
  const end = slices.rowStart[nthRow + 1];
  const after = bisectRight(slices.startNs, timeNs, first, end);
  const pastNs = after > first ? timeNs - slices.endNs[after - 1] : Infinity;
  const aheadNs = after < end ? slices.startNs[after] - timeNs : Infinity;
  if (Math.min(pastNs, aheadNs) > toleranceNs) return -1;
  return pastNs <= aheadNs ? after - 1 : after;
}
