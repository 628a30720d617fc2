import { Column, indexes } from '../model/columns.ts';
import { sortByKey } from '../model/sort.ts';
import { deviceTitle, isCounted, Work, type TimeByWork, type TimeRange, type Trace } from '../model/trace.ts';
import { matchingLabels } from './matching-labels.ts';
import { isDeviceWork, runsByTime, type Runs } from './runs.ts';
import { scopeIndex } from './scopes.ts';
import { selfTimesNs } from './self-time.ts';
import { ALL_TIME, clippedNs, endEventIn, overlaps } from './window.ts';

export const GROUPINGS = ['op', 'node', 'kernel', 'scope', 'device'] as const;
export type GroupBy = (typeof GROUPINGS)[number];

export interface TotalsQuery {
  groupBy: GroupBy;
  /** Events are cut to it. */
  window: TimeRange | null;
  search?: string;
}

/** A table, as columns by row. Rows are in the order in which they were met. */
export interface Totals {
  rowCount: number;
  nameOf(row: number): string;
  /** A string of the trace for an op, node or kernel; a scope of its `scopeIndex`; or a device. */
  key: Uint32Array;
  /** Runs, however many kernels each launched. By kernel: launches. */
  count: Float64Array;
  /** Device time where the row has any, else host time. A scope or device holds what is nested in it only once. */
  totalNs: Float64Array;
  /** The same, without what is nested. */
  selfNs: Float64Array;
  /** Self time, by `Work` value and then by row. */
  workNs: Float64Array[];
  /** By event: its row, or -1 where it does not count or the query leaves it out. */
  rowOfEvent: Int32Array;
}

export interface TotalRow {
  name: string;
  count: number;
  totalNs: number;
  selfNs: number;
  timeNs: TimeByWork;
}

const NO_SCOPE = '(no scope)';

/** Each piece of work once, by self time. It is summed over lanes, so it can exceed the elapsed time. */
export function timeByWork(trace: Trace, window: TimeRange | null): TimeByWork {
  const selfNs = selfTimesNs(trace, window);
  const sums = new Float64Array(Object.keys(Work).length);
  for (let event = 0; event < trace.eventCount; event++) sums[trace.work[event]] += selfNs[event];
  return named((work) => sums[work]);
}

function named(timeOf: (work: Work) => number): TimeByWork {
  return {
    cpu: timeOf(Work.Cpu),
    launch: timeOf(Work.Launch),
    kernel: timeOf(Work.Kernel),
    transfer: timeOf(Work.Transfer),
  };
}

function keysByLabel(trace: Trace, groupBy: GroupBy): { keyOfLabel: Uint32Array | null; keyCount: number } {
  const { labels, strings } = trace;
  if (groupBy === 'device') return { keyOfLabel: null, keyCount: trace.devices.length };
  if (groupBy !== 'scope')
    return { keyOfLabel: labels[groupBy === 'kernel' ? 'name' : groupBy], keyCount: strings.size };
  const scopes = scopeIndex(trace);
  // A slash in the name of a runtime wrapper, such as a file's path, marks no scope.
  const keyOfLabel = labels.node.map((node, label) => (labels.isOp[label] ? scopes.scopeOf(node) : 0));
  return { keyOfLabel, keyCount: scopes.paths.size };
}

function assignRows(trace: Trace, query: TotalsQuery): { rowOfEvent: Int32Array; key: Uint32Array } {
  const { startNs, durationNs, label, work } = trace;
  const window = query.window ?? ALL_TIME;
  const matching = matchingLabels(trace, query.search ?? '');
  const { keyOfLabel, keyCount } = keysByLabel(trace, query.groupBy);
  const deviceWorkOnly = query.groupBy === 'kernel';
  const rowOfKey = new Int32Array(keyCount).fill(-1);
  const rowOfEvent = new Int32Array(trace.eventCount).fill(-1);
  const keys = new Column(Uint32Array);
  for (const lane of trace.lanes) {
    const endEvent = endEventIn(trace, lane, window);
    for (let event = lane.firstEvent; event < endEvent; event++) {
      if (!isCounted(work[event]) || (deviceWorkOnly && !isDeviceWork(work[event]))) continue;
      if ((matching && !matching[label[event]]) || !overlaps(startNs[event], durationNs[event], window)) continue;
      const key = keyOfLabel ? keyOfLabel[label[event]] : lane.device;
      if (rowOfKey[key] < 0) rowOfKey[key] = keys.push(key);
      rowOfEvent[event] = rowOfKey[key];
    }
  }
  return { rowOfEvent, key: keys.finish() };
}

/** Whether an event's time goes into its row's total: device work where there is any, else host work. */
export function totalledEvents(
  trace: Trace,
  { groupBy }: TotalsQuery,
  rowOfEvent: Int32Array,
): (event: number) => boolean {
  const { work, label, labels } = trace;
  if (!work.includes(Work.Kernel) && !work.includes(Work.Transfer)) return () => true;
  // A scope is the sum of its nodes, wherever each ran.
  const unitOf =
    groupBy === 'scope' ? (event: number) => labels.node[label[event]] : (event: number) => rowOfEvent[event];
  const onDevice = new Uint8Array(Math.max(trace.strings.size, trace.devices.length));
  for (let event = 0; event < rowOfEvent.length; event++) {
    if (rowOfEvent[event] >= 0 && isDeviceWork(work[event])) onDevice[unitOf(event)] = 1;
  }
  return (event) => isDeviceWork(work[event]) || onDevice[unitOf(event)] === 0;
}

/** The runs that a grouping counts: by kernel, every launch is one. */
export function runsFor(groupBy: GroupBy, runs: Runs): Runs {
  return groupBy === 'kernel' ? null : runs;
}

export function totals(trace: Trace, query: TotalsQuery, joinedRuns: Runs = runsByTime(trace)): Totals {
  const { startNs, durationNs, work } = trace;
  const window = query.window ?? ALL_TIME;
  const { rowOfEvent, key } = assignRows(trace, query);
  const isTotalled = totalledEvents(trace, query, rowOfEvent);
  const eventSelfNs = selfTimesNs(trace, query.window);
  const runs = runsFor(query.groupBy, joinedRuns);
  const rowOfRun = runs && new Int32Array(trace.eventCount).fill(-1);
  const [count, totalNs, selfNs, ...workNs] = Array.from({ length: 7 }, () => new Float64Array(key.length));
  for (let event = 0; event < rowOfEvent.length; event++) {
    const row = rowOfEvent[event];
    if (row < 0) continue;
    workNs[work[event]][row] += eventSelfNs[event];
    if (!runs || !rowOfRun) count[row]++;
    else if (rowOfRun[runs[event]] !== row) {
      rowOfRun[runs[event]] = row;
      count[row]++;
    }
    if (!isTotalled(event)) continue;
    selfNs[row] += eventSelfNs[event];
    totalNs[row] += clippedNs(startNs[event], durationNs[event], window);
  }
  const holdsItsNested = query.groupBy === 'scope' || query.groupBy === 'device';
  const nameOf = (row: number): string => keyName(trace, query.groupBy, key[row]);
  return {
    rowCount: key.length,
    nameOf,
    key,
    count,
    totalNs: holdsItsNested ? selfNs : totalNs,
    selfNs,
    workNs,
    rowOfEvent,
  };
}

function keyName(trace: Trace, groupBy: GroupBy, key: number): string {
  if (groupBy === 'device') return deviceTitle(trace.devices[key]);
  return groupBy === 'scope' ? scopeIndex(trace).paths.get(key) || NO_SCOPE : trace.strings.get(key);
}

export function totalRow(table: Totals, row: number): TotalRow {
  return {
    name: table.nameOf(row),
    count: table.count[row],
    totalNs: table.totalNs[row],
    selfNs: table.selfNs[row],
    timeNs: named((work) => table.workNs[work][row]),
  };
}

/** The largest rows by total, or all of them; equal totals go by name. */
export function topRows(table: Totals, limit: number = Infinity): TotalRow[] {
  const order = sortByKey(
    indexes(table.rowCount),
    table.totalNs.map((ns) => -ns),
  );
  return Array.from(order.subarray(0, Math.min(limit, order.length)), (row) => totalRow(table, row)).sort(
    (a, b) => b.totalNs - a.totalNs || (a.name < b.name ? -1 : 1),
  );
}
