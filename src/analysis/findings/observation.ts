import type { Run } from '../../model/profile.ts';
import { formatDuration, formatPercent } from '../../model/units.ts';
import type { ModelProto } from '../../proto/gen/model_pb.ts';
import { partNs } from '../breakdown.ts';
import { longestInterval } from '../intervals.ts';
import { pipelineVerdict } from '../pipeline/verdict.ts';
import type { Finding } from './finding.ts';
import { remediesFor } from './remedies.ts';
import { isContraction } from './rules/dominant-ops.ts';
import {
  computeTimesNs,
  hostCallIn,
  leaders,
  listed,
  NOISE_NS,
  stepOf,
  sumByString,
  timeAndShare,
  type Step,
} from './step.ts';

/** What there is to say of a profile in which no rule found a fault. It claims no saving. */
export type Observation = Pick<Finding, 'title' | 'detail' | 'evidence'>;

/** In a shorter step, a delay of a quarter of it would still be under the noise. */
const SHORT_STEP_NS = 4 * NOISE_NS;
const COMPUTE_BOUND_SHARE = 0.6;
const TYPES_NAMED = 3;
/** A type with less of the computing than this is not worth naming. */
const NAMED_SHARE = 0.1;

export function observation(run: Run): Observation | null {
  const step = stepOf(run, false);
  if (!step) return run.pipeline && ofPipeline(run.pipeline);
  const types = costliestTypes(step);
  const evidence = { view: 'ops', label: 'Show the op types', groupBy: 'op' } as const;
  if (step.isBlind) {
    return {
      title: "The device's kernels were not traced, so this profile cannot say what limits the step.",
      detail: 'Trace it again with FULL_TRACE, and with CUPTI on the library path.',
      evidence: { view: 'timeline', label: 'Show what the host did' },
    };
  }
  if (step.elapsedNs < SHORT_STEP_NS) {
    return {
      title: `At ${formatDuration(step.elapsedNs)} this is too short to judge: a delay under ${formatDuration(NOISE_NS)} can be chance.`,
      detail: `${types.sentence}Profile several steps, or a larger batch.`,
      evidence,
    };
  }
  const computeNs = partNs(step, 'compute');
  const gap = longestInterval(step.shares.map(({ gaps }) => gaps));
  if (computeNs < COMPUTE_BOUND_SHARE * step.elapsedNs && gap.endNs > gap.startNs) {
    const call = hostCallIn(step, gap);
    return {
      title: `No one cause stands out, though computing takes only ${timeAndShare(step, computeNs)}.`,
      detail: `${types.sentence}The longest gap is ${formatDuration(gap.endNs - gap.startNs)}${call ? `, with the host in ${call}` : ''}.`,
      evidence: { view: 'timeline', label: 'Show the longest gap', range: gap },
    };
  }
  const { compile, lowerPrecision } = remediesFor(step.trace);
  const advice = types.areContractions
    ? `That is where a healthy model's time goes. To be faster it needs less arithmetic: a lower precision (${lowerPrecision}) where the hardware has one, or smaller layers or inputs.`
    : `To be faster it needs cheaper ops: try compiling (${compile}), or a lower precision (${lowerPrecision}).`;
  return {
    title: `Nothing looks wrong: computing takes ${timeAndShare(step, computeNs)}.`,
    detail: types.sentence + (step.trace.labels.isOp.includes(1) ? advice : ''),
    evidence,
  };
}

function costliestTypes(step: Step): { sentence: string; areContractions: boolean } {
  const timesNs = sumByString(step, 'op', computeTimesNs(step));
  const { keys, total } = leaders(timesNs, TYPES_NAMED);
  const named = keys.filter((key) => timesNs[key] >= NAMED_SHARE * total);
  if (named.length === 0) return { sentence: '', areContractions: false };
  const names = named.map((key) => step.trace.strings.get(key));
  const share = named.reduce((sum, key) => sum + timesNs[key], 0) / total;
  return {
    sentence: `${listed(names)} ${named.length === 1 ? 'takes' : 'take'} ${formatPercent(share)} of the computing. `,
    areContractions: names.every(isContraction),
  };
}

function ofPipeline(model: ModelProto): Observation {
  const { inputBound, sentence } = pipelineVerdict(model);
  const title = inputBound ? 'The input pipeline only just falls short.' : 'The input pipeline keeps up.';
  return {
    title: inputBound === null ? 'This model cannot tell whether the input pipeline keeps up.' : title,
    detail: sentence[0].toUpperCase() + sentence.slice(1),
    evidence: { view: 'pipeline', label: 'Show the pipeline' },
  };
}
