import { greatest, maxIndex, rollup, sum } from 'd3-array';
import { consumerGapNs } from './gaps.ts';
import { CONSUMER_KEY, POOL_KEY, poolSizeOf } from './knobs.ts';
import { applySettings, type Settings } from './settings.ts';
import { stageTimes, type StageTimes } from './stages.ts';
import type { Pipeline, PipelineNode } from './tree.ts';

export interface Bottleneck {
  /** The slowest stage's time for each output element. */
  stageNs: number;
  /** The index of that stage's head. */
  head: number;
  /** The index of the node that costs most in it. */
  node: number;
  /** The part of `stageNs` that goes to that node and its copies. */
  share: number;
}

export interface Prediction {
  settings: Settings;
  /** The pipeline's nodes under the settings. */
  nodes: PipelineNode[];
  times: StageTimes;
  /** `null` when no time was recorded. */
  bottleneck: Bottleneck | null;
  /** What it could deliver to a consumer that never pauses. */
  elementsPerSecond: number | null;
  /** The consumer's time between requests. */
  gapNs: number | null;
  inputBound: boolean | null;
}

/** `settings` have been through `checkedSettings`. */
export function predict(pipeline: Pipeline, settings: Settings): Prediction {
  const nodes = applySettings(pipeline, settings);
  const times = stageTimes(nodes);
  const bottleneck = findBottleneck(nodes, times);
  const gapNs = CONSUMER_KEY in settings ? settings[CONSUMER_KEY] * 1e6 : consumerGapNs(pipeline.gapsNs);
  return {
    settings,
    nodes,
    times,
    bottleneck,
    elementsPerSecond: bottleneck && 1e9 / bottleneck.stageNs,
    gapNs,
    inputBound: bottleneck && gapNs !== null ? bottleneck.stageNs > gapNs : null,
  };
}

/** The size of the thread pool under the settings; `null` where neither they nor the file give one. */
export function poolSizeIn({ settings, nodes }: Prediction): number | null {
  return settings[POOL_KEY] ?? poolSizeOf(nodes);
}

function findBottleneck(nodes: PipelineNode[], times: StageTimes): Bottleneck | null {
  const head = maxIndex(times.stageNs);
  const stageNs = times.stageNs[head];
  if (!(stageNs > 0)) return null;
  const members = [...nodes.keys()].filter((index) => times.head[index] === head);
  const cost = (index: number): number => times.costNs[index];
  // Copies under an interleave are one line of Python, so they are weighed together.
  const folds = rollup(
    members,
    (copies) => ({ node: greatest(copies, cost) ?? head, costNs: sum(copies, cost) }),
    (index) => nodes[index].fold,
  );
  const { node, costNs } = greatest(folds.values(), (fold) => fold.costNs) ?? { node: head, costNs: stageNs };
  return { stageNs, head, node, share: costNs / stageNs };
}
