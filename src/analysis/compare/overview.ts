import { formatDuration, plural } from '../../model/units.ts';
import { FALSE_ALARM_RATE, marginNs, pValueOf, verdictOf, type Verdict } from './noise.ts';
import type { Basis } from './reading.ts';
import { both, type Both, type Comparison, type Side } from './sides.ts';
import { changeTable } from './table.ts';

export interface Overview {
  basis: Basis;
  beforeNs: number;
  afterNs: number;
  changeNs: number;
  /** The change, give or take this, is its 95% confidence interval. `null` with one sample a side. */
  marginNs: number | null;
  pValue: number | null;
  verdict: Verdict;
  /** Whether the change can be told from noise, and on what grounds. */
  noise: string;
  sampleUnit: Comparison['sampleUnit'];
  samplesNs: Both<number[]>;
  nodeCounts: { matched: number; renumbered: number; added: number; removed: number };
  notes: string[];
}

function sampleText({ samples }: Side, { sampleUnit }: Comparison): string {
  return plural(samples.length, sampleUnit);
}

function noiseText(comparison: Comparison, verdict: Verdict, margin: number | null): string {
  if (margin === null)
    return 'With one measurement a side, a change cannot be told from noise. Compare several steps or runs for that.';
  const { before, after, sampleUnit } = comparison;
  const grounds = `${sampleText(before, comparison)} before and ${sampleText(after, comparison)} after`;
  const finding = verdict === 'slower' || verdict === 'faster' ? `Really ${verdict}` : 'Within noise';
  const twoRuns = sampleUnit === 'step' && before.typical.run.profile !== after.typical.run.profile;
  return (
    `${finding}: going by ${grounds}, noise accounts for up to ±${formatDuration(margin)} (95% confidence).` +
    (twoRuns ? ' Separate runs can differ by more than the steps of one do.' : '')
  );
}

export function overviewOf(comparison: Comparison): Overview {
  const { basis, before, after, sampleUnit, notes } = comparison;
  const table = changeTable(comparison, 'node');
  const nodeCounts = { matched: 0, renumbered: 0, added: 0, removed: 0 };
  for (let row = 0; row < table.rowCount; row++) {
    const status = table.statusOf(row);
    nodeCounts[status]++;
    if (status === 'matched' && table.nameOn('before', row) !== table.nameOf(row)) nodeCounts.renumbered++;
  }
  const unrelated = nodeCounts.matched < Math.min(nodeCounts.added, nodeCounts.removed);
  const changeNs = after.step.meanNs - before.step.meanNs;
  const pValue = pValueOf(before.step, after.step);
  const verdict = verdictOf(changeNs, pValue, FALSE_ALARM_RATE);
  const margin = marginNs(before.step, after.step);
  const oneIsMarked = (before.typical.step === null) !== (after.typical.step === null);
  return {
    basis,
    beforeNs: before.step.meanNs,
    afterNs: after.step.meanNs,
    changeNs,
    marginNs: margin,
    pValue: Number.isNaN(pValue) ? null : pValue,
    verdict,
    noise: noiseText(comparison, verdict, margin),
    sampleUnit,
    samplesNs: both((side) => comparison[side].stepTimesNs),
    nodeCounts,
    notes: [
      ...(unrelated ? ['Most names on each side have no counterpart: these may be different models.'] : []),
      ...(oneIsMarked ? ['Only one side marks its steps. The whole of the other is taken as one step.'] : []),
      ...notes,
    ],
  };
}
