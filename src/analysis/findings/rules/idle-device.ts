import { maxIndex, mean, minIndex } from 'd3-array';
import { deviceTitle } from '../../../model/trace.ts';
import { formatDuration } from '../../../model/units.ts';
import { lengthNs, longestInterval } from '../../intervals.ts';
import type { Finding } from '../finding.ts';
import { remediesFor } from '../remedies.ts';
import { deviceName, hostCallIn, isSteps, matters, sentence, timeAndShare, timeStake, type Step } from '../step.ts';
import { DISPATCH_GAP_NS } from './tiny-ops.ts';

/** Some idling between steps is normal. At this much, the device is not what limits the step. */
const STEP_SHARE = 0.4;
/** A device that idles this much more of the step than the average one has a cause of its own. */
const UNEVEN_SHARE = 0.15;
/** On a CPU, a caller blocks while the runtime works outside any traced op. That is not idling. */
const BLOCKING_CALL = /wait|block|sync|KernelAndDeviceFunc|Execut/i;

export function idleDevice(step: Step): Finding | null {
  const { trace, accelerators } = step;
  // A trace of any program has pauses. Only a device, or a step, is expected to be busy.
  if (step.isBlind || (accelerators.length === 0 && !(isSteps(step) && trace.labels.isOp.includes(1)))) return null;
  const idle = step.shares.map((share) => share.gaps);
  const idleNs = idle.map((gaps) => lengthNs(gaps, (gapNs) => gapNs > DISPATCH_GAP_NS));
  const idlest = maxIndex(idleNs);
  const meanNs = mean(idleNs) ?? 0;
  const isUneven = idleNs[idlest] - meanNs > UNEVEN_SHARE * step.elapsedNs;
  const ns = isUneven ? idleNs[idlest] : meanNs;
  if (!matters(step, ns, STEP_SHARE)) return null;
  const gap = longestInterval(isUneven ? [idle[idlest]] : idle);
  const call = isUneven ? null : hostCallIn(step, gap);
  if (accelerators.length === 0 && BLOCKING_CALL.test(call ?? '')) return null;
  const device = isUneven ? deviceTitle(trace.devices[accelerators[idlest]]) : deviceName(step);
  const where = call
    ? `in ${call}`
    : `mostly outside anything traced, as when it runs Python or compiles; ${remediesFor(trace).tracePython} would show what`;
  return {
    rule: 'idle-device',
    title: sentence(
      `${device} has ${accelerators.length > 0 ? 'nothing' : 'no op'} to run for ${timeAndShare(step, ns)}`,
    ),
    detail: isUneven
      ? 'The other devices are busier. Spread the work more evenly, or split the batch so that they overlap.'
      : `${lateStart(step)}In the longest gap, ${formatDuration(gap.endNs - gap.startNs)}, the host is ${where}. Move such work out of the step, and avoid reading results back after every step.`,
    nodes: call ? [call] : [],
    stake: timeStake(step, ns),
    evidence: { view: 'timeline', label: 'Show the longest gap', range: gap },
  };
}

/** A sentence on replicas that begin far apart; else empty. */
function lateStart(step: Step): string {
  const startsNs = step.shares.map(({ compute }) => compute.startNs[0]);
  const [first, last] = [minIndex(startsNs), maxIndex(startsNs)];
  const lateNs = startsNs[last] - startsNs[first];
  if (!matters(step, lateNs, STEP_SHARE)) return '';
  const title = (place: number): string => deviceTitle(step.trace.devices[step.accelerators[place]]);
  return `${title(last)} starts ${formatDuration(lateNs)} after ${title(first)}. `;
}
