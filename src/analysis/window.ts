import type { Lane, TimeRange, Trace } from '../model/trace.ts';

export const ALL_TIME: TimeRange = { startNs: -Infinity, endNs: Infinity };

/** Half open, so that neighbouring windows never both claim an event of length 0. */
export function overlaps(startNs: number, durationNs: number, window: TimeRange): boolean {
  return startNs < window.endNs && (startNs >= window.startNs || startNs + durationNs > window.startNs);
}

/** The part of an event that lies in the window. */
export function clippedNs(startNs: number, durationNs: number, window: TimeRange): number {
  const endNs = startNs + durationNs;
  if (startNs >= window.startNs && endNs <= window.endNs) return durationNs;
  return Math.max(0, Math.min(endNs, window.endNs) - Math.max(startNs, window.startNs));
}

/** The window, or else the whole trace. */
export function rangeOf(trace: Trace, window: TimeRange | null): TimeRange {
  return window ?? { startNs: 0, endNs: trace.spanNs };
}

/** The first index from `low` up to `high` whose value is above `value`, in ascending `values`. */
export function firstAbove(values: Float64Array, value: number, low: number = 0, high: number = values.length): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** No event of the lane from this one on overlaps the window. */
export function endEventIn(trace: Trace, lane: Lane, window: TimeRange): number {
  return firstAbove(trace.startNs, window.endNs, lane.firstEvent, lane.endEvent);
}
