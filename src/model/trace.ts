import type { StringId, StringTable } from './strings.ts';
import type { TraceDetails } from './trace-details.ts';

/** Nanoseconds from the trace's origin. */
export interface TimeRange {
  startNs: number;
  endNs: number;
}

/** What an event's time counts as. Readers decide it, once; no analysis or view looks at a lane's name. */
export const Work = {
  /** Host work other than launching. */
  Cpu: 0,
  /** Host time spent enqueuing device work. */
  Launch: 1,
  /** Work on a GPU or TPU, memsets included. */
  Kernel: 2,
  /** Copies and network transfers. */
  Transfer: 3,
  /** Not counted: the host blocked on a device. */
  Wait: 4,
  /** Not counted: another event already stands for this time. */
  Mirror: 5,
  /** Not counted: an instant, or a span that only covers other events, such as a step. */
  Marker: 6,
} as const;
export type Work = (typeof Work)[keyof typeof Work];

/** The kinds of work that count, in the order of their `Work` values. */
export const COUNTED_WORK = ['cpu', 'launch', 'kernel', 'transfer'] as const;
export type TimeByWork = Record<(typeof COUNTED_WORK)[number], number>;

/** A physical device, or a host process. The timeline has a group for each. */
export interface Device {
  /** In plain words, and unique in the trace together with `host`: "GPU 0", "CPU 0", "Host". */
  name: string;
  /** The machine or task; empty when the trace has only one. */
  host: string;
  kind: 'cpu' | 'gpu' | 'tpu';
  /** As graphs name it, where known: "/job:localhost/replica:0/task:0/device:GPU:0". */
  fullName: string;
  /** "Tesla V100", where the file says. */
  model?: string;
  /** What a reader must know before trusting its times, such as that no kernels were traced. */
  caveat?: string;
  peakFlopsPerSecond?: number;
  peakBytesPerSecond?: number;
}

export interface LaneInfo {
  /** Index into `Trace.devices`. */
  device: number;
  /** In plain words: "kernels", "copies", "launch", or a thread's name. */
  name: string;
  /** One sentence on what its bars measure. */
  description: string;
  /** What the file calls it. Unique within the device, so links can name the lane. */
  sourceName: string;
  /** An event inside another is its child, as on a thread. Otherwise overlap means concurrency. */
  nests: boolean;
  /** It only repeats other lanes, and is hidden until asked for. */
  mirror: boolean;
  /** Lanes of a device are shown by ascending rank, then in the order of `Trace.lanes`. */
  rank: number;
}

/** Its events are `firstEvent` up to `endEvent`, sorted by start, then longest first. */
export interface Lane extends LaneInfo {
  firstEvent: number;
  endEvent: number;
}

/** The distinct things that ran. Events refer to them, so a question about names is asked once per label. */
export interface Labels {
  count: number;
  /** The text on the bar: a kernel's own name where it has one, else the node's. */
  name: Uint32Array;
  /** The op type. For an event that belongs to no op, its name. */
  op: Uint32Array;
  /** The graph node, without per-run suffixes. For an event that belongs to no node, its name. */
  node: Uint32Array;
  /** 1 when it belongs to a framework op or HLO instruction; 0 for runtime wrappers and unattributed kernels. */
  isOp: Uint8Array;
}

export interface TraceStep extends TimeRange {
  /** Unique in the trace; the step's number where it has one. */
  name: string;
}

/** A value that holds from each time until the next. */
export interface Counter {
  name: string;
  /** Index into `Trace.devices`, or -1 when it belongs to none. */
  device: number;
  unit: 'bytes' | '';
  timeNs: Float64Array;
  value: Float64Array;
}

/** Every timed format becomes this. An event is an index into the columns. */
export interface Trace {
  /** Epoch nanoseconds of time 0, where the file has a wall clock. Time 0 is the first event's start. */
  originNs: bigint;
  /** First start to last end. */
  spanNs: number;
  /** What `summary` reports as `events`: every record of the file; in Chrome JSON, the slices. */
  recordCount: number;
  eventCount: number;
  startNs: Float64Array;
  durationNs: Float64Array;
  /** Index into `labels`. */
  label: Uint32Array;
  /** A `Work` value. */
  work: Uint8Array;
  /** Where the event's record is in its source: at its protobuf tag, or its opening brace. */
  recordOffset: Float64Array;
  labels: Labels;
  strings: StringTable;
  /** In the order shown. */
  devices: Device[];
  /** In the order of their events. None is empty. */
  lanes: Lane[];
  steps: TraceStep[];
  counters: Counter[];
  details: TraceDetails;
}

/** The index of the lane that holds an event. */
export function laneOf(trace: Pick<Trace, 'lanes'>, event: number): number {
  let low = 0;
  for (let high = trace.lanes.length - 1; low < high;) {
    const middle = (low + high) >>> 1;
    if (trace.lanes[middle].endEvent > event) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function nodeIdOf(trace: Trace, event: number): StringId {
  return trace.labels.node[trace.label[event]];
}

/** Empty for a label that belongs to no op. */
export function opTypeOf({ labels, strings }: Trace, label: number): string {
  return labels.isOp[label] ? strings.get(labels.op[label]) : '';
}

export function isCounted(work: number): boolean {
  return work <= Work.Transfer;
}

/** "GPU 0", or "worker 1 · GPU 0" in a trace of several hosts. Unique in the trace. */
export function deviceTitle(device: Device): string {
  return device.host ? `${device.host} · ${device.name}` : device.name;
}
