import { Column } from '../model/columns.ts';
import { memoize } from '../model/memo.ts';
import { Work, type TimeRange, type Trace } from '../model/trace.ts';
import { isDeviceWork } from './runs.ts';
import { forEachSelfStretch } from './self-time.ts';
import { ALL_TIME, firstAbove, rangeOf } from './window.ts';

export const BUSY_DEFINITION =
  'A GPU or TPU is busy while at least one kernel or copy runs on it, and a CPU while at least one op or traced call does. The rest of the elapsed time is idle.';

/** Disjoint stretches of time, in order. */
export interface Intervals {
  startNs: Float64Array;
  endNs: Float64Array;
}

export interface DeviceUse {
  busyNs: number;
  idleNs: number;
  /** Of the elapsed time, from 0 to 1. */
  busyShare: number;
  /** False for an accelerator whose kernels were not traced: then its busy time is not known, and must not be shown. */
  measured: boolean;
}

/** When at least one of the accepted events runs. On a thread, only the innermost event runs. */
export function activeIntervals(
  trace: Trace,
  accept: (event: number, device: number) => boolean,
  lanes = trace.lanes,
): Intervals {
  const starts = new Column(Float64Array);
  const ends = new Column(Float64Array);
  const add = (startNs: number, endNs: number): void => {
    const last = ends.length - 1;
    if (last >= 0 && startNs >= starts.values[last] && startNs <= ends.values[last]) {
      ends.values[last] = Math.max(ends.values[last], endNs);
    } else if (endNs > startNs) {
      starts.push(startNs);
      ends.push(endNs);
    }
  };
  for (const lane of lanes) {
    if (lane.mirror) continue;
    if (lane.nests) {
      forEachSelfStretch(trace, lane, ALL_TIME, (event, startNs, endNs) => {
        if (accept(event, lane.device)) add(startNs, endNs);
      });
      continue;
    }
    for (let event = lane.firstEvent; event < lane.endEvent; event++) {
      if (accept(event, lane.device)) add(trace.startNs[event], trace.startNs[event] + trace.durationNs[event]);
    }
  }
  return union(starts.finish().sort(), ends.finish().sort());
}

/** Starts and ends may be sorted apart: there is a gap exactly where the nth end precedes the next start. */
function union(startNs: Float64Array, endNs: Float64Array): Intervals {
  let count = 0;
  for (let index = 0; index < startNs.length; index++) {
    if (count === 0 || startNs[index] > endNs[count - 1]) startNs[count++] = startNs[index];
    endNs[count - 1] = endNs[index];
  }
  return { startNs: startNs.slice(0, count), endNs: endNs.slice(0, count) };
}

/** How much of a range the intervals cover. */
export function coveredNs({ startNs, endNs }: Intervals, range: TimeRange): number {
  let sumNs = 0;
  for (let index = firstAbove(endNs, range.startNs); index < startNs.length && startNs[index] < range.endNs; index++) {
    sumNs += Math.min(endNs[index], range.endNs) - Math.max(startNs[index], range.startNs);
  }
  return sumNs;
}

const busyByDevice = memoize((trace: Trace): { intervals: Intervals; measured: boolean }[] => {
  const { work } = trace;
  const lanesOf = trace.devices.map((): Trace['lanes'] => []);
  for (const lane of trace.lanes) lanesOf[lane.device].push(lane);
  return trace.devices.map(({ kind }, device) => {
    const lanes = lanesOf[device];
    const has = (wanted: Work): boolean =>
      lanes.some((lane) => work.subarray(lane.firstEvent, lane.endEvent).includes(wanted));
    const accept =
      kind === 'cpu' ? (event: number) => work[event] <= Work.Launch : (event: number) => isDeviceWork(work[event]);
    return {
      intervals: activeIntervals(trace, accept, lanes),
      measured: kind === 'cpu' || has(Work.Kernel) || !has(Work.Launch),
    };
  });
});

/** When a device is busy, by `BUSY_DEFINITION`. */
export function busyIntervals(trace: Trace, device: number): Intervals {
  return busyByDevice(trace)[device].intervals;
}

/** By device, within the window or else the whole trace. */
export function deviceUse(trace: Trace, window: TimeRange | null): DeviceUse[] {
  const range = rangeOf(trace, window);
  const elapsedNs = range.endNs - range.startNs;
  return busyByDevice(trace).map(({ intervals, measured }) => {
    const busyNs = coveredNs(intervals, range);
    return { busyNs, idleNs: elapsedNs - busyNs, busyShare: elapsedNs > 0 ? busyNs / elapsedNs : 0, measured };
  });
}
