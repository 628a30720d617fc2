import { Column, indexes } from '../model/columns.ts';
import { sortByKey } from '../model/sort.ts';
import type { GroupBy } from '../model/table-keys.ts';
import { deviceTitle, isCounted, Work, type TimeByWork, type TimeRange, type Trace } from '../model/trace.ts';
import { matchingLabels } from './matching-labels.ts';
import { hasDeviceWork, isDeviceWork, runsByTime, type Runs } from './runs.ts';
import { labelsInScope } from './scope-tree.ts';
import { scopeIndex } from './scopes.ts';
import { selfTimesNs } from './self-time.ts';
import { ALL_TIME, clippedNs, endEventIn, overlaps } from './window.ts';

export interface TotalsQuery {
  groupBy: GroupBy;
  /** Events are cut to it. */
  window: TimeRange | null;
  search?: string;
  /** Only the nodes under this path of the `scopeTree`. */
  scope?: string;
  /** Only the device of this title. */
  device?: string;
  /** Leaves out host events that belong to no op, such as the runtime's own calls. */
  opsOnly?: boolean;
}

/** A table, as columns by row. Rows are in the order in which they were met. */
export interface Totals {
  rowCount: number;
  nameOf(row: number): string;
  /** A string of the trace for an op, node or kernel; a scope of its `scopeIndex`; or a device. */
  key: Uint32Array;
  /** The label of the row's first event. */
  label: Uint32Array;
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
  /** The same, but only for the first event of each run. */
  rowOfRun: Int32Array;
  /** By the first event of a run: what the run adds to its row's total. */
  runNs: Float64Array;
  runs: Runs;
}

export interface TotalRow {
  name: string;
  count: number;
  totalNs: number;
  selfNs: number;
  timeNs: TimeByWork;
}

export const NO_SCOPE = '(no scope)';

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

function assignRows(trace: Trace, query: TotalsQuery): Pick<Totals, 'rowOfEvent' | 'key' | 'label'> {
  const { startNs, durationNs, label, work } = trace;
  const window = query.window ?? ALL_TIME;
  const matching = matchingLabels(trace, query.search ?? '');
  const inScope = labelsInScope(trace, query.scope ?? '');
  const isOp = query.opsOnly ? trace.labels.isOp : null;
  const { keyOfLabel, keyCount } = keysByLabel(trace, query.groupBy);
  const deviceWorkOnly = query.groupBy === 'kernel';
  const rowOfKey = new Int32Array(keyCount).fill(-1);
  const rowOfEvent = new Int32Array(trace.eventCount).fill(-1);
  const keys = new Column(Uint32Array);
  const firstLabels = new Column(Uint32Array);
  for (const lane of trace.lanes) {
    if (query.device && deviceTitle(trace.devices[lane.device]) !== query.device) continue;
    const endEvent = endEventIn(trace, lane, window);
    for (let event = lane.firstEvent; event < endEvent; event++) {
      if (!isCounted(work[event]) || (deviceWorkOnly && !isDeviceWork(work[event]))) continue;
      if ((matching && !matching[label[event]]) || (inScope && !inScope[label[event]])) continue;
      if (isOp && !isOp[label[event]] && !isDeviceWork(work[event])) continue;
      if (!overlaps(startNs[event], durationNs[event], window)) continue;
      const key = keyOfLabel ? keyOfLabel[label[event]] : lane.device;
      if (rowOfKey[key] < 0) {
        rowOfKey[key] = keys.push(key);
        firstLabels.push(label[event]);
      }
      rowOfEvent[event] = rowOfKey[key];
    }
  }
  return { rowOfEvent, key: keys.finish(), label: firstLabels.finish() };
}

/** Whether an event's time goes into its row's total: device work where there is any, else host work. */
function totalledEvents(trace: Trace, groupBy: GroupBy, rowOfEvent: Int32Array): ((event: number) => boolean) | null {
  const { work, label, labels } = trace;
  if (!hasDeviceWork(trace)) return null;
  // A scope is the sum of its nodes, wherever each ran.
  const unitOf =
    groupBy === 'scope' ? (event: number) => labels.node[label[event]] : (event: number) => rowOfEvent[event];
  const onDevice = new Uint8Array(Math.max(trace.strings.size, trace.devices.length));
  for (let event = 0; event < rowOfEvent.length; event++) {
    if (rowOfEvent[event] >= 0 && isDeviceWork(work[event])) onDevice[unitOf(event)] = 1;
  }
  return (event) => isDeviceWork(work[event]) || onDevice[unitOf(event)] === 0;
}

/** A scope or device holds whatever is nested in its events, so only self times add up. */
export function holdsItsNested(groupBy: GroupBy): boolean {
  return groupBy === 'scope' || groupBy === 'device';
}

export function totals(trace: Trace, query: TotalsQuery, joinedRuns: Runs = runsByTime(trace)): Totals {
  const { startNs, durationNs, work } = trace;
  const window = query.window ?? ALL_TIME;
  const { rowOfEvent, key, label } = assignRows(trace, query);
  const isTotalled = totalledEvents(trace, query.groupBy, rowOfEvent);
  const eventSelfNs = selfTimesNs(trace, query.window);
  const selfOnly = holdsItsNested(query.groupBy);
  const [count, totalNs, selfNs, ...workNs] = Array.from({ length: 7 }, () => new Float64Array(key.length));
  const runs = query.groupBy === 'kernel' ? null : joinedRuns;
  const runNs = new Float64Array(trace.eventCount);
  const rowOfRun = runs ? rowOfEvent.slice() : rowOfEvent;
  const firstOfRun = runs && new Int32Array(trace.eventCount).fill(-1);
  for (let event = 0; event < rowOfEvent.length; event++) {
    const row = rowOfEvent[event];
    if (row < 0) continue;
    workNs[work[event]][row] += eventSelfNs[event];
    let run = event;
    if (runs && firstOfRun) {
      // A run can span rows, as when its launch is on the host and its kernels are on a GPU.
      const first = firstOfRun[runs[event]];
      if (first >= 0 && rowOfEvent[first] === row) run = first;
      else firstOfRun[runs[event]] = event;
    }
    if (run === event) count[row]++;
    else rowOfRun[event] = -1;
    if (isTotalled && !isTotalled(event)) continue;
    const eventNs = selfOnly ? eventSelfNs[event] : clippedNs(startNs[event], durationNs[event], window);
    selfNs[row] += eventSelfNs[event];
    totalNs[row] += eventNs;
    runNs[run] += eventNs;
  }
  const nameOf = (row: number): string => keyName(trace, query.groupBy, key[row]);
  return {
    rowCount: key.length,
    nameOf,
    key,
    label,
    count,
    totalNs,
    selfNs,
    workNs,
    rowOfEvent,
    rowOfRun,
    runNs,
    runs,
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
