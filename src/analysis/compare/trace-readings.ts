import { groupByKey, groupItems, type Groups } from '../../model/columns.ts';
import { memoize } from '../../model/memo.ts';
import type { Run } from '../../model/profile.ts';
import type { CompareGrouping } from '../../model/table-keys.ts';
import { opTypeOf, type Trace } from '../../model/trace.ts';
import { totals } from '../totals.ts';
import { firstAbove } from '../window.ts';
import type { Reading, Rows } from './reading.ts';
import { traceFacts } from './trace-facts.ts';

interface TraceTable extends Rows {
  rowOfRun: Int32Array;
  runNs: Float64Array;
}

/** The events that begin in each marked step. Where steps overlap, the later one has them. */
const eventsByStep = memoize(({ steps, startNs }: Trace): Groups => {
  const startsNs = Float64Array.from(steps, (step) => step.startNs);
  const stepOfEvent = new Int32Array(startNs.length);
  for (let event = 0; event < startNs.length; event++) {
    const step = firstAbove(startsNs, startNs[event]) - 1;
    stepOfEvent[event] = step >= 0 && startNs[event] < steps[step].endNs ? step : -1;
  }
  return groupByKey(stepOfEvent, steps.length);
});

const tablesOf = memoize((_trace: Trace) => new Map<string, TraceTable>());

/** The whole trace is totalled once, however many steps it has. */
function tableOf(trace: Trace, groupBy: CompareGrouping, runtimeCalls: boolean): TraceTable {
  const key = `${groupBy} ${runtimeCalls}`;
  const known = tablesOf(trace).get(key);
  if (known) return known;
  const opsOnly = !runtimeCalls && trace.labels.isOp.includes(1);
  const totalled = totals(trace, { groupBy, window: null, opsOnly });
  const { rowCount, label, rowOfRun, runNs } = totalled;
  const names = Array.from({ length: rowCount }, (_, row) => totalled.nameOf(row));
  const opOf = (row: number): string => opTypeOf(trace, label[row]);
  const table = { names, opOf, rowOfRun, runNs };
  tablesOf(trace).set(key, table);
  return table;
}

/** A reading for the run's step, or for each step that its trace marks, or else for the whole trace. */
export function traceReadings(run: Run, runtimeCalls: boolean): Reading[] {
  const { trace, window } = run;
  if (!trace) return [];
  const reading = (stepIndex: number): Reading => {
    const step = trace.steps[stepIndex] ?? null;
    const events = step && groupItems(eventsByStep(trace), stepIndex);
    const forEachEvent = (visit: (event: number) => void): void => {
      if (events) for (const event of events) visit(event);
      else for (let event = 0; event < trace.eventCount; event++) visit(event);
    };
    return {
      run,
      step,
      stepNs: step ? step.endNs - step.startNs : trace.spanNs,
      rows: (grouping) => tableOf(trace, grouping, runtimeCalls),
      forEachRun(grouping, visit) {
        const { rowOfRun, runNs } = tableOf(trace, grouping, runtimeCalls);
        forEachEvent((event) => rowOfRun[event] >= 0 && visit(rowOfRun[event], runNs[event]));
      },
      facts: () => traceFacts(trace, forEachEvent),
    };
  };
  if (trace.steps.length === 0) return [reading(-1)];
  return trace.steps.flatMap(({ startNs, endNs }, index) =>
    !window || (startNs === window.startNs && endNs === window.endNs) ? reading(index) : [],
  );
}

/** The share of the ops' time that begins in no marked step; 0 for a trace that marks none. */
export function shareOutsideSteps(trace: Trace, runtimeCalls: boolean): number {
  if (trace.steps.length === 0) return 0;
  const { runNs } = tableOf(trace, 'node', runtimeCalls);
  const allNs = runNs.reduce((sum, timeNs) => sum + timeNs, 0);
  const insideNs = eventsByStep(trace).items.reduce((sum, event) => sum + runNs[event], 0);
  return allNs > 0 ? 1 - insideNs / allNs : 0;
}
