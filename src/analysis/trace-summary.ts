import { deviceTitle, type TimeByWork, type TimeRange, type Trace } from '../model/trace.ts';
import { busyIntervals, deviceUse } from './busy.ts';
import { memoryPeak, traceMemory, type MemoryLevel, type MemorySource } from './memory/allocators.ts';
import { timeByWork, topRows, totals, type TotalRow } from './totals.ts';
import { overlaps } from './window.ts';

/** The `trace` part of `stepscope summary --json`. */
export interface TraceSummary {
  events: number;
  spanNs: number;
  timeNs: TimeByWork;
  ops: TotalRow[];
  nodes: TotalRow[];
  /** By allocator: what the step's own allocations hold at the peak. `memory` says how far to trust each. */
  peakBytes: Record<string, number>;
  memory: (MemoryLevel & { allocator: string; source: MemorySource })[];
  /** Times are `null` for an accelerator whose kernels were not traced. */
  devices: { name: string; busyNs: number | null; idleNs: number | null }[];
}

/** Every record of the file, or every event that overlaps the window. */
function countEvents(trace: Trace, window: TimeRange | null): number {
  if (!window) return trace.recordCount;
  let count = 0;
  for (let event = 0; event < trace.eventCount; event++) {
    if (overlaps(trace.startNs[event], trace.durationNs[event], window)) count++;
  }
  return count;
}

/** `rowLimit` keeps only the top of `ops` and `nodes`, without the runtime calls around the ops, which would fill it. */
export async function traceSummary(
  trace: Trace,
  window: TimeRange | null,
  rowLimit: number = Infinity,
): Promise<TraceSummary> {
  const { allocators } = await traceMemory(trace);
  const memory = allocators.map((allocator) => ({
    allocator: allocator.key,
    source: allocator.source,
    ...memoryPeak(allocator, window),
  }));
  const opsOnly = rowLimit < Infinity && trace.labels.isOp.includes(1);
  return {
    events: countEvents(trace, window),
    spanNs: window ? window.endNs - window.startNs : trace.spanNs,
    timeNs: timeByWork(trace, window),
    ops: topRows(totals(trace, { groupBy: 'op', window, opsOnly }), rowLimit),
    nodes: topRows(totals(trace, { groupBy: 'node', window, opsOnly }), rowLimit),
    peakBytes: Object.fromEntries(memory.map(({ allocator, stepBytes }) => [allocator, stepBytes])),
    memory,
    devices: summariseDevices(trace, window),
  };
}

/** A host process that never works only groups markers, and is left out. */
function summariseDevices(trace: Trace, window: TimeRange | null): TraceSummary['devices'] {
  return deviceUse(trace, window).flatMap(({ busyNs, idleNs, measured }, index) => {
    const device = trace.devices[index];
    if (device.kind === 'cpu' && busyIntervals(trace, index).startNs.length === 0) return [];
    return { name: deviceTitle(device), busyNs: measured ? busyNs : null, idleNs: measured ? idleNs : null };
  });
}
