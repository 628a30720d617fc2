import { quickselect } from 'd3-array';
import { groupByKey, groupItems } from '../model/columns.ts';
import { memoize } from '../model/memo.ts';
import type { Trace } from '../model/trace.ts';
import { isDeviceWork } from './runs.ts';
import type { Totals } from './totals.ts';

const runsByRow = memoize((table: Totals) => {
  const runs = groupByKey(table.rowOfRun, table.rowCount);
  const timesNs = new Float64Array(runs.items.length);
  for (let index = 0; index < timesNs.length; index++) timesNs[index] = table.runNs[runs.items[index]];
  return { runs, timesNs };
});

/** What each of a row's runs adds to its total, in no order. The result is shared. */
export function runTimesNs(table: Totals, row: number): Float64Array {
  const { runs, timesNs } = runsByRow(table);
  return timesNs.subarray(runs.start[row], runs.start[row + 1]);
}

/** The same, without grouping the runs of every other row. */
export function runTimesOfOneRowNs({ rowOfRun, runNs, count }: Totals, row: number): Float64Array {
  let run = -1;
  return new Float64Array(count[row]).map(() => runNs[(run = rowOfRun.indexOf(row, run + 1))]);
}

/** The event that best shows a row's longest run: its longest kernel or copy, and not the launch. */
export function longestRun(trace: Trace, table: Totals, row: number): number {
  const { runs, runNs, rowOfEvent } = table;
  const { work, durationNs } = trace;
  const first = groupItems(runsByRow(table).runs, row).reduce((longest, run) =>
    runNs[run] > runNs[longest] ? run : longest,
  );
  let shown = first;
  for (let event = first + 1; runs && event < runs.length; event++) {
    if (runs[event] !== runs[first] || rowOfEvent[event] !== row || !isDeviceWork(work[event])) continue;
    if (!isDeviceWork(work[shown]) || durationNs[event] > durationNs[shown]) shown = event;
  }
  return shown;
}

/** `fraction` 1 is the longest run. */
export function runQuantileNs(table: Totals, row: number, fraction: number): number {
  return table.count[row] === 1 ? table.totalNs[row] : quantileNs(runTimesNs(table, row), fraction);
}

/** Interpolated between the two nearest times, as NumPy does. Unlike d3's, it reorders them and makes no copy. */
export function quantileNs(timesNs: Float64Array, fraction: number): number {
  const rank = (timesNs.length - 1) * fraction;
  const below = Math.floor(rank);
  quickselect(timesNs, below);
  if (below === rank) return timesNs[below];
  let aboveNs = Infinity;
  for (let index = below + 1; index < timesNs.length; index++) if (timesNs[index] < aboveNs) aboveNs = timesNs[index];
  return timesNs[below] + (aboveNs - timesNs[below]) * (rank - below);
}
