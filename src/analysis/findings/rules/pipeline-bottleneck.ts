import type { ModelProto } from '../../../proto/gen/model_pb.ts';
import { unhiddenWaitNs } from '../../pipeline/fixes.ts';
import { predict } from '../../pipeline/prediction.ts';
import { checkedSettings, type Settings } from '../../pipeline/settings.ts';
import { nodeTitle, outputNoun, pipelineOf } from '../../pipeline/tree.ts';
import { verdictOf } from '../../pipeline/verdict.ts';
import { formatDuration, formatNumber, formatPercent } from '../../../model/units.ts';
import type { Finding } from '../finding.ts';

/** A pipeline that only just falls short is within the error of the model. */
const STEP_SHARE = 0.05;

export function pipelineBottleneck(model: ModelProto, settings: Settings): Finding | null {
  const pipeline = pipelineOf(model);
  const now = predict(pipeline, checkedSettings(pipeline, settings));
  const { bottleneck, gapNs, inputBound } = now;
  if (!bottleneck || gapNs === null) return null;
  const ns = inputBound ? bottleneck.stageNs - gapNs : unhiddenWaitNs(now);
  const share = ns / (ns + gapNs);
  if (!(share >= STEP_SHARE)) return null;
  const [one, many] = outputNoun(pipeline);
  const slow = nodeTitle(now.nodes[bottleneck.node]);
  const [fix] = verdictOf(pipeline, now).fixes;
  const trial = fix?.trial
    ? ` The model then predicts ${formatNumber(fix.trial.elementsPerSecond)} ${many}/s${fix.trial.condition && `, ${fix.trial.condition}`}.`
    : '';
  const wait = `${formatDuration(ns)} for each ${one}, ${formatPercent(share)} of its time`;
  return {
    rule: 'pipeline-bottleneck',
    title: inputBound
      ? `${slow} holds the input pipeline to ${formatNumber(1e9 / bottleneck.stageNs)} ${many}/s, so the consumer waits ${wait}.`
      : `The input pipeline could keep up, yet the consumer waits ${wait}.`,
    detail: (fix?.advice ?? '') + trial,
    nodes: inputBound ? [slow] : [],
    stake: { ns, share },
    evidence: { view: 'pipeline', label: 'Show the pipeline' },
  };
}
