import { extent } from 'd3-array';
import type { Counter, Device, LaneInfo, Trace, TraceStep } from '../../model/trace.ts';
import { laneRows } from './rows.ts';

export interface LaneOutline extends LaneInfo {
  eventCount: number;
  /** 0 for a mirror that was not asked for. */
  rowCount: number;
}

export interface CounterOutline extends Pick<Counter, 'name' | 'device' | 'unit'> {
  /** Both reach to 0, where the area starts. */
  lowest: number;
  highest: number;
}

/** All that the page needs to arrange a timeline's tracks. Lanes have the indexes of `Trace.lanes`. */
export interface TimelineOutline {
  spanNs: number;
  devices: Device[];
  lanes: LaneOutline[];
  steps: TraceStep[];
  counters: CounterOutline[];
}

export function outlineOf(trace: Trace, withMirrors: boolean): TimelineOutline {
  const lanes = trace.lanes.map(({ firstEvent, endEvent, ...lane }, index) => ({
    ...lane,
    eventCount: endEvent - firstEvent,
    rowCount: lane.mirror && !withMirrors ? 0 : laneRows(trace, index).rowCount,
  }));
  const { spanNs, devices, steps } = trace;
  return { spanNs, devices, lanes, steps, counters: trace.counters.map(outlineCounter) };
}

export function outlineCounter({ name, device, unit, value }: Counter): CounterOutline {
  const [lowest = 0, highest = 0] = extent(value);
  return { name, device, unit, lowest: Math.min(lowest, 0), highest: Math.max(highest, 0) };
}
