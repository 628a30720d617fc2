import type { ModelProto } from '../../proto/gen/model_pb.ts';
import { predict } from './prediction.ts';
import { checkedSettings, type Settings } from './settings.ts';
import { pipelineOf } from './tree.ts';

/** The `pipeline` part of `summary --json`. */
export interface PipelineSummary {
  nodes: number;
  inputBound: boolean | null;
  bottleneckNodeId: number | null;
  elementsPerSecond: number | null;
  /** The rate that the consumer asks for; `null` with too few gaps to tell, or if it never pauses. */
  requestsPerSecond: number | null;
}

/** Throws an `InputError` for a setting that the pipeline cannot take. */
export function pipelineSummary(model: ModelProto, settings: Settings = {}): PipelineSummary {
  const pipeline = pipelineOf(model);
  const { nodes, bottleneck, inputBound, elementsPerSecond, gapNs } = predict(
    pipeline,
    checkedSettings(pipeline, settings),
  );
  return {
    nodes: Object.keys(model.nodes).length,
    inputBound,
    bottleneckNodeId: bottleneck && nodes[bottleneck.node].id,
    elementsPerSecond,
    requestsPerSecond: gapNs ? 1e9 / gapNs : null,
  };
}
