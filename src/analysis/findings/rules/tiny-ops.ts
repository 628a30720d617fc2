import { median } from 'd3-array';
import { formatDuration } from '../../../model/units.ts';
import { lengthNs } from '../../intervals.ts';
import type { Finding } from '../finding.ts';
import { remediesFor } from '../remedies.ts';
import { computeTimesNs, matters, timeAndShare, timeStake, type Step } from '../step.ts';

/** Dispatching an op or launching a kernel costs the host 5 to 20 µs, so a longer one hides the next launch. */
const TINY_NS = 20_000;
/** A gap up to this is the cost of dispatch. A longer one has another cause. */
export const DISPATCH_GAP_NS = 200_000;
const LEAST_RUNS = 100;
const STEP_SHARE = 0.25;
/** The evidence shows this many runs, so that the gaps between them can be seen. */
const RUNS_SHOWN = 60;

export function tinyOps(step: Step): Finding | null {
  const gapsNs =
    step.shares.reduce((sum, { gaps }) => sum + lengthNs(gaps, (ns) => ns <= DISPATCH_GAP_NS), 0) / step.shares.length;
  if (step.isBlind || !matters(step, gapsNs, STEP_SHARE)) return null;
  const timesNs = computeTimesNs(step).filter((ns) => ns > 0);
  const medianNs = median(timesNs) ?? Infinity;
  if (timesNs.length < LEAST_RUNS || medianNs > TINY_NS) return null;
  const onDevice = step.accelerators.length > 0;
  const cause = onDevice
    ? 'The host cannot launch kernels as fast as they finish.'
    : 'Scheduling each op costs as much as running it.';
  const { startNs, endNs } = step.shares[0].compute;
  const middle = startNs.length >> 1;
  return {
    rule: 'tiny-ops',
    title: `The median ${onDevice ? 'kernel' : 'op'} takes only ${formatDuration(medianNs)}, and the short gaps between them add up to ${timeAndShare(step, gapsNs)}.`,
    detail: `${cause} Fuse them by compiling (${remediesFor(step.trace).compile}), or use a larger batch. Tracing widens these gaps.`,
    nodes: [],
    stake: timeStake(step, gapsNs),
    evidence: {
      view: 'timeline',
      label: 'Show the gaps',
      range: { startNs: startNs[middle], endNs: endNs[Math.min(middle + RUNS_SHOWN, endNs.length - 1)] },
    },
  };
}
