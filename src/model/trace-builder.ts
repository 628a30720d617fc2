import { groupByKey, groupItems, grown, type NumericArray } from './columns.ts';
import { InputError } from './errors.ts';
import { LabelTable } from './label-table.ts';
import { LIMITS } from './limits.ts';
import { sortByKey } from './sort.ts';
import { StringTable } from './strings.ts';
import type { Device, Lane, LaneInfo, TimeRange, Trace, Work } from './trace.ts';
import { formatCount, plural } from './units.ts';

/** No profile lasts a week. A start this far from the median is corrupt, and would flatten the axis. */
export const LONGEST_PROFILE_NS = 7 * 24 * 3600e9;
const MEDIAN_SAMPLES = 101;

export interface BuiltTrace {
  /** The reader adds steps, counters and details. */
  trace: Omit<Trace, 'details'>;
  /** Subtract it from a time of the kind given to `push` to put that time on the trace's axis. */
  shiftNs: number;
  /** For each event, how many were pushed before it. */
  pushOrder: Uint32Array;
  warnings: string[];
}

/** Collects events in any order, then checks, sorts and groups them. Every trace reader ends here. */
export class TraceBuilder {
  readonly strings = new StringTable();
  readonly labels = new LabelTable();
  readonly devices: Device[] = [];
  readonly lanes: LaneInfo[] = [];
  count = 0;
  /** In push order until `finish`. A reader may amend them: an end that comes later, a kind learnt later. */
  lane: Int32Array;
  startNs: Float64Array;
  durationNs: Float64Array;
  label: Uint32Array;
  work: Uint8Array;
  recordOffset: Float64Array;

  /** Overestimate `expectedEvents`: untouched pages cost no memory, and growing copies every column. */
  constructor(expectedEvents: number = 1024) {
    const capacity = Math.min(Math.max(Math.ceil(expectedEvents), 16), LIMITS.events);
    this.lane = new Int32Array(capacity);
    this.startNs = new Float64Array(capacity);
    this.durationNs = new Float64Array(capacity);
    this.label = new Uint32Array(capacity);
    this.work = new Uint8Array(capacity);
    this.recordOffset = new Float64Array(capacity);
  }

  addDevice(device: Device): number {
    return this.devices.push(device) - 1;
  }

  addLane(lane: LaneInfo): number {
    return this.lanes.push(lane) - 1;
  }

  /** `startNs` counts from the origin later given to `finish`. Returns the event's place in push order. */
  push(lane: number, startNs: number, durationNs: number, label: number, work: Work, recordOffset: number): number {
    const event = this.count;
    if (event === this.lane.length) this.grow();
    this.lane[event] = lane;
    this.startNs[event] = startNs;
    this.durationNs[event] = durationNs;
    this.label[event] = label;
    this.work[event] = work;
    this.recordOffset[event] = recordOffset;
    return this.count++;
  }

  /** Events whose lane is negative are left out. The axis covers the others, and `covered`. The builder is spent afterwards. */
  finish(originNs: bigint, covered?: TimeRange): BuiltTrace {
    const { firstNs, lastNs, warnings } = this.mendTimes(covered);
    const byLane = groupByKey(this.lane.subarray(0, this.count), this.lanes.length);
    const lanes: Lane[] = [];
    this.lanes.forEach((lane, index) => {
      const events = sortByKey(groupItems(byLane, index), this.startNs, this.durationNs);
      if (events.length > 0)
        lanes.push({ ...lane, firstEvent: byLane.start[index], endEvent: byLane.start[index + 1] });
    });

    const order = byLane.items;
    const reorder = reorderer(order);
    const startNs = reorder(this.startNs);
    // A whole number, so that the origin stays exact.
    const shiftNs = Math.floor(firstNs);
    for (let event = 0; event < startNs.length; event++) startNs[event] -= shiftNs;
    this.strings.releaseInput();
    const trace = {
      originNs: originNs + BigInt(shiftNs),
      spanNs: lastNs - shiftNs,
      recordCount: this.count,
      eventCount: order.length,
      startNs,
      durationNs: reorder(this.durationNs),
      label: reorder(this.label),
      work: reorder(this.work),
      recordOffset: reorder(this.recordOffset),
      labels: this.labels.finish(),
      strings: this.strings,
      devices: this.devices,
      lanes,
      steps: [],
      counters: [],
    };
    return { trace, shiftNs, pushOrder: order, warnings };
  }

  private mendTimes(covered?: TimeRange): { firstNs: number; lastNs: number; warnings: string[] } {
    const { lane, startNs, durationNs } = this;
    const typicalNs = this.medianStartNs();
    let firstNs = covered?.startNs ?? Infinity;
    let lastNs = covered?.endNs ?? -Infinity;
    let absurdStarts = 0;
    let badDurations = 0;
    for (let event = 0; event < this.count; event++) {
      if (lane[event] < 0) continue;
      if (!(Math.abs(startNs[event] - typicalNs) <= LONGEST_PROFILE_NS)) {
        lane[event] = -1;
        absurdStarts++;
        continue;
      }
      if (!(durationNs[event] >= 0 && durationNs[event] <= LONGEST_PROFILE_NS)) {
        durationNs[event] = 0;
        badDurations++;
      }
      if (startNs[event] < firstNs) firstNs = startNs[event];
      if (startNs[event] + durationNs[event] > lastNs) lastNs = startNs[event] + durationNs[event];
    }
    const warnings: string[] = [];
    if (absurdStarts > 0)
      warnings.push(`Left out ${plural(absurdStarts, 'event')} with a timestamp more than a week from the others.`);
    if (badDurations > 0)
      warnings.push(`Counted ${plural(badDurations, 'event')} with a negative or absurd duration as lasting 0.`);
    return firstNs <= lastNs ? { firstNs, lastNs, warnings } : { firstNs: 0, lastNs: 0, warnings };
  }

  private medianStartNs(): number {
    const stride = Math.ceil(this.count / MEDIAN_SAMPLES);
    const samples: number[] = [];
    for (let event = 0; event < this.count; event += stride) {
      if (this.lane[event] >= 0 && Number.isFinite(this.startNs[event])) samples.push(this.startNs[event]);
    }
    return samples.sort((a, b) => a - b)[samples.length >> 1] ?? 0;
  }

  private grow(): void {
    if (this.count >= LIMITS.events) {
      throw new InputError(
        `It has more than ${formatCount(LIMITS.events)} events, which is the limit. Profile fewer steps.`,
      );
    }
    const capacity = Math.min(this.count * 2, LIMITS.events);
    this.lane = grown(this.lane, capacity);
    this.startNs = grown(this.startNs, capacity);
    this.durationNs = grown(this.durationNs, capacity);
    this.label = grown(this.label, capacity);
    this.work = grown(this.work, capacity);
    this.recordOffset = grown(this.recordOffset, capacity);
  }
}

/** Puts columns in `order`, in place through one scratch array, so that the trace is never held twice. */
function reorderer(order: Uint32Array): <Values extends NumericArray>(column: Values) => Values {
  let inPlace = 0;
  while (inPlace < order.length && order[inPlace] === inPlace) inPlace++;
  const scratch = new Float64Array(order.length - inPlace);
  return <Values extends NumericArray>(column: Values): Values => {
    for (let index = 0; index < scratch.length; index++) scratch[index] = column[order[inPlace + index]];
    column.set(scratch, inPlace);
    return column.subarray(0, order.length) as Values;
  };
}
