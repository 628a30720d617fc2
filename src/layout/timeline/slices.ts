import { bisectLeft, bisectRight } from 'd3-array';
import { Column } from '../../model/columns.ts';
import { memoize } from '../../model/memo.ts';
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

const NONE_LIT = new Uint32Array(0);

/** Costs in proportion to rows times buckets, however many events the range holds. */
export function slicesIn(trace: Trace, spans: RowSpan[], range: BucketedRange, highlight: Highlight | null): Slices {
  const { startNs, durationNs } = trace;
  const { bucketNs } = range;
  const rowStart = new Column(Uint32Array);
  const starts = new Column(Float64Array, 4096);
  const ends = new Column(Float64Array, 4096);
  const shown = new Column(Uint32Array, 4096);
  const counts = new Column(Uint32Array, 4096);

  for (const { lane, firstRow, endRow } of spans) {
    const rows = laneRows(trace, lane);
    const { events } = rows;
    const index = zoomIndexer(trace)(rows);
    const lit = highlight ? litPositionFinder(highlight)(rows) : NONE_LIT;
    let nextLit = 0;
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
        if (nextLit < lit.length && lit[nextLit] < from) nextLit = bisectLeft(lit, from, nextLit);
        const last = events[end - 1];
        starts.push(startNs[first]);
        ends.push(startNs[last] + durationNs[last]);
        shown.push(nextLit < lit.length && lit[nextLit] < end ? events[lit[nextLit]] : index.longest(from, end));
        counts.push(end - from);
        from = end;
      }
    }
  }
  rowStart.push(starts.length);
  // Copies, because a view would carry its whole buffer out of the worker.
  return {
    rowStart: rowStart.finish().slice(),
    startNs: starts.finish().slice(),
    endNs: ends.finish().slice(),
    event: shown.finish().slice(),
    eventCount: counts.finish().slice(),
  };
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
