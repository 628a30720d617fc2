import type { Run } from '../../model/profile.ts';
import type { Settings } from '../pipeline/settings.ts';
import type { Finding } from './finding.ts';
import { notablePeak } from './peak.ts';
import { cpuFallback } from './rules/cpu-fallback.ts';
import { dominantOps } from './rules/dominant-ops.ts';
import { exposedCollectives } from './rules/exposed-collectives.ts';
import { exposedTransfers } from './rules/exposed-transfers.ts';
import { heldTensors } from './rules/held-tensors.ts';
import { idleDevice } from './rules/idle-device.ts';
import { inputWait } from './rules/input-wait.ts';
import { oneTimeWork } from './rules/one-time-work.ts';
import { peakHolders } from './rules/peak-holders.ts';
import { pipelineBottleneck } from './rules/pipeline-bottleneck.ts';
import { queuedOps } from './rules/queued-ops.ts';
import { serialChain } from './rules/serial-chain.ts';
import { slowFirstStep, slowStep } from './rules/slow-step.ts';
import { straggler } from './rules/straggler.ts';
import { tinyOps } from './rules/tiny-ops.ts';
import { stepOf, type Step, type TimeRule } from './step.ts';

export type { Finding };

const WARM_UP_RULES: TimeRule[] = [slowFirstStep, oneTimeWork];
const STEADY_RULES: TimeRule[] = [
  dominantOps,
  inputWait,
  idleDevice,
  tinyOps,
  exposedTransfers,
  exposedCollectives,
  cpuFallback,
  straggler,
  serialChain,
  queuedOps,
  slowStep,
];

/** When warm-up is this much of the profile, advice drawn from the profile's times would be advice on the warm-up. */
const DISTORTED_SHARE = 0.4;

/**
 * What to fix: time before memory, and the most at stake first. `settings` is the pipeline's what-if.
 * Without `mayReread`, the rules that need memory records or links between events are left out.
 */
export async function findings(run: Run, settings: Settings = {}, mayReread: boolean = true): Promise<Finding[]> {
  const step = stepOf(run, mayReread);
  const time = step ? await timeFindings(step) : [];
  const peak = mayReread && (await notablePeak(run));
  const memory = peak ? [peakHolders(peak), await heldTensors(peak)] : [];
  return [...ranked([...time, run.pipeline && pipelineBottleneck(run.pipeline, settings)]), ...ranked(memory)];
}

async function timeFindings(step: Step): Promise<Finding[]> {
  const apply = async (rules: TimeRule[]): Promise<Finding[]> =>
    ranked(await Promise.all(rules.map(async (rule) => rule(step))));
  const warmUp = (await apply(WARM_UP_RULES)).slice(0, 1);
  return warmUp.some(({ stake }) => stake.share >= DISTORTED_SHARE)
    ? warmUp
    : [...warmUp, ...(await apply(STEADY_RULES))];
}

function ranked(found: (Finding | null)[]): Finding[] {
  return found.filter((finding) => finding !== null).sort((a, b) => b.stake.share - a.stake.share);
}
