import { memoize } from '../model/memo.ts';
import type { Run } from '../model/profile.ts';
import { Work, type Lane, type TimeRange, type Trace } from '../model/trace.ts';
import { activeIntervals, busyIntervals, deviceUse } from './busy.ts';
import { coveredNs, intervalsOf, NO_INTERVALS, splitIntervals, type Intervals } from './intervals.ts';
import { labelRoles, Role } from './roles.ts';
import { rangeOf } from './window.ts';

export const PART_KINDS = ['compute', 'collectives', 'copies', 'input', 'host', 'idle'] as const;
export type PartKind = (typeof PART_KINDS)[number];
/** `gaps` is `host` and `idle` joined: the host's ops must not cut one pause of a device into many. */
export type Timeshare = Record<PartKind | 'gaps', Intervals>;

/** Every instant of a step, given to exactly one kind of activity. */
export interface StepSplit {
  trace: Trace;
  range: TimeRange;
  /** How many marked steps the range holds; 0 when the trace marks none. */
  stepCount: number;
  /** The GPUs or TPUs in use. Without any, the split is of the host. */
  accelerators: number[];
  /** One for each accelerator, or else one for all CPUs together. */
  shares: Timeshare[];
  /** An accelerator was used, but its kernels were not traced: what looks idle may not be. */
  isBlind: boolean;
}

/** A device with less than this part of the busiest one's work is not taking part in the step. */
const IN_USE_SHARE = 0.02;

export const stepSplit = memoize(({ trace, window }: Run): StepSplit | null => {
  if (!trace || trace.spanNs === 0 || trace.devices.length === 0) return null;
  const use = trace.devices.some(({ kind }) => kind !== 'cpu') ? deviceUse(trace, window) : [];
  const traced = [...trace.devices.keys()].filter(
    (device) => trace.devices[device].kind !== 'cpu' && use[device].measured,
  );
  const mostNs = traced.reduce((most, device) => Math.max(most, use[device].busyNs), 0);
  const accelerators = traced.filter((device) => use[device].busyNs > IN_USE_SHARE * mostNs);
  const stepped = window ? null : steppedRange(trace, accelerators);
  const range = stepped ?? rangeOf(trace, window);
  return {
    trace,
    range,
    stepCount: stepped ? trace.steps.length : Number(window !== null),
    accelerators,
    shares: accelerators.length > 0 ? splitAccelerators(trace, range, accelerators) : [splitHost(trace, range)],
    isBlind: use.some(({ measured }) => !measured),
  };
});

/** From the first step to the last, which leaves out starting and stopping the profiler. */
function steppedRange(trace: Trace, accelerators: number[]): TimeRange | null {
  if (trace.steps.length === 0) return null;
  const range = { startNs: Infinity, endNs: -Infinity };
  for (const step of trace.steps) {
    range.startNs = Math.min(range.startNs, step.startNs);
    range.endNs = Math.max(range.endNs, step.endNs);
  }
  // Steps that only dispatch work end long before the device does.
  const holdsMost = (busy: Intervals): boolean => coveredNs(busy, range) > coveredNs(busy, rangeOf(trace, null)) / 2;
  return accelerators.every((device) => holdsMost(busyIntervals(trace, device))) ? range : null;
}

/** Each instant goes to the first claim that covers it, and else is idle. */
function share(range: TimeRange, claims: [PartKind, Intervals][]): Timeshare {
  const parts = {
    compute: NO_INTERVALS,
    collectives: NO_INTERVALS,
    copies: NO_INTERVALS,
    input: NO_INTERVALS,
    host: NO_INTERVALS,
    idle: intervalsOf(range),
  };
  let gaps: Intervals | undefined;
  for (const [kind, claim] of claims) {
    if (kind === 'host') gaps = parts.idle;
    if (claim.startNs.length > 0) ({ inside: parts[kind], outside: parts.idle } = splitIntervals(parts.idle, claim));
  }
  return { ...parts, gaps: gaps ?? parts.idle };
}

/** From start to end of each event of the role, whatever is nested in it. */
export function roleIntervals(trace: Trace, role: number, lanes: Lane[]): Intervals {
  const roles = labelRoles(trace);
  if (!roles.includes(role)) return NO_INTERVALS;
  const accept = (event: number): boolean => roles[trace.label[event]] === role && trace.work[event] <= Work.Wait;
  return activeIntervals(
    trace,
    accept,
    lanes.map((lane) => ({ ...lane, nests: false })),
  );
}

/** Whether an event is an op that computes on a CPU, as against one that only enqueues kernels. */
export const cpuOpTest = memoize((trace: Trace): ((event: number) => boolean) => {
  const { labels, label, work } = trace;
  const roles = labelRoles(trace);
  const hasKernels = new Uint8Array(trace.strings.size);
  for (let event = 0; event < trace.eventCount; event++) {
    if (work[event] === Work.Kernel) hasKernels[labels.node[label[event]]] = 1;
  }
  const isCpuOp = labels.isOp.map((isOp, one) =>
    Number(isOp && roles[one] === Role.Compute && !hasKernels[labels.node[one]]),
  );
  return (event) => work[event] === Work.Cpu && isCpuOp[label[event]] === 1;
});

function splitAccelerators(trace: Trace, range: TimeRange, accelerators: number[]): Timeshare[] {
  const { work, label, devices } = trace;
  const roles = labelRoles(trace);
  const hosts = new Map<string, [PartKind, Intervals][]>();
  const hostClaims = (host: string): [PartKind, Intervals][] => {
    const lanes = trace.lanes.filter(({ device }) => devices[device].host === host);
    return [
      ['input', roleIntervals(trace, Role.Input, lanes)],
      ['host', activeIntervals(trace, cpuOpTest(trace), lanes)],
    ];
  };
  return accelerators.map((device) => {
    const { host } = devices[device];
    if (!hosts.has(host)) hosts.set(host, hostClaims(host));
    const lanes = trace.lanes.filter((lane) => lane.device === device);
    const when = (accept: (work: number, role: number) => boolean): Intervals =>
      activeIntervals(trace, (event) => accept(work[event], roles[label[event]]), lanes);
    return share(range, [
      ['compute', when((kind, role) => kind === Work.Kernel && (role === Role.Compute || role >= Role.Setup))],
      ['collectives', when((kind, role) => kind === Work.Kernel && role === Role.Collective)],
      ['copies', when((kind, role) => kind === Work.Transfer || (kind === Work.Kernel && role === Role.Copy))],
      ...(hosts.get(host) ?? []),
    ]);
  });
}

export function tracesThreads({ lanes }: Trace): boolean {
  return lanes.some((lane) => lane.nests && !lane.mirror);
}

function splitHost(trace: Trace, range: TimeRange): Timeshare {
  const { work, label, labels, lanes } = trace;
  const roles = labelRoles(trace);
  // Around the ops are the runtime's own calls, which cover the whole step and mostly wait.
  const hasOps = labels.isOp.includes(1);
  const computes = (event: number): boolean =>
    work[event] <= Work.Launch &&
    (!hasOps || labels.isOp[label[event]] === 1) &&
    roles[label[event]] !== Role.Input &&
    roles[label[event]] !== Role.Collective;
  const compute: [PartKind, Intervals] = [
    'compute',
    activeIntervals(
      trace,
      computes,
      lanes.map((lane) => ({ ...lane, nests: false })),
    ),
  ];
  const input: [PartKind, Intervals] = ['input', roleIntervals(trace, Role.Input, lanes)];
  const communication: [PartKind, Intervals][] = [
    ['collectives', roleIntervals(trace, Role.Collective, lanes)],
    [
      'copies',
      work.includes(Work.Transfer) ? activeIntervals(trace, (event) => work[event] === Work.Transfer) : NO_INTERVALS,
    ],
  ];
  // A trace of threads also holds the pipeline's own ops, which must not pass for the step's computing.
  return share(range, tracesThreads(trace) ? [input, compute, ...communication] : [compute, ...communication, input]);
}
