import { formatDuration, formatPercent, plural } from '../../model/units.ts';
import { coreShortage } from './cores.ts';
import { canBeMadeParallel, knobKey, POOL_KEY, usesPool } from './knobs.ts';
import { poolSizeIn, predict, type Bottleneck, type Prediction } from './prediction.ts';
import { AUTOTUNE, optionCode, parallelCall, poolCode } from './python.ts';
import type { Settings } from './settings.ts';
import { cycleLengthOf } from './stages.ts';
import {
  isAsync,
  nodeTitle,
  opensInputs,
  outputNoun,
  parameterOf,
  ratioOf,
  type Pipeline,
  type PipelineNode,
} from './tree.ts';

export interface Fix {
  kind: 'parallel' | 'pool' | 'cycle' | 'filter' | 'prefetch' | 'cache' | 'shuffle' | 'batch';
  /** What to do and why, in a sentence. */
  advice: string;
  python: string;
  /** The what-if that tries it, the rate that it predicts, and any "if …" that the rate rests on. */
  trial: { settings: Settings; elementsPerSecond: number; condition: string } | null;
}

type Draft = Omit<Fix, 'trial'> & { settings?: Settings };

/** A wait below this part of the consumer's own time is not worth a prefetch. */
const NOTABLE_WAIT = 0.05;
/** A filter that keeps more than this saves too little by moving. */
const SELECTIVE_FILTER = 0.8;
/** Calls to try when the file gives no pool size. */
const USUAL_CALLS = 8;

/** Nodes that only hand elements on. A cache after one saves nothing, and after a repeat it never fills. */
const HANDS_ON = /Repeat|Cache|Take|Skip|^(?:Prefetch|Root|Model|Zip|Concatenate|Shard|Range|Tensor)/;

/** The most direct fix comes first. */
export function fixesFor(pipeline: Pipeline, now: Prediction): Fix[] {
  if (!now.bottleneck) return [];
  const drafts =
    now.inputBound === false ? [] : [widen(pipeline, now, now.bottleneck), moveFilter(now, now.bottleneck)];
  return [...drafts, addPrefetch(pipeline, now)]
    .filter((draft) => draft !== null)
    .map(({ settings, ...fix }) => {
      const trial = settings && predict(pipeline, { ...now.settings, ...settings });
      if (!trial?.elementsPerSecond) return { ...fix, trial: null };
      const condition = coreShortage(pipeline, trial)
        ? `if the work waits on I/O or gets more than the budget's ${plural(pipeline.cpuBudget, 'core')}`
        : '';
      return { ...fix, trial: { settings: trial.settings, elementsPerSecond: trial.elementsPerSecond, condition } };
    });
}

/** The time for which a consumer waits on every request, however slowly it asks; 0 if too short to matter. */
export function unhiddenWaitNs(now: Prediction): number {
  if (!now.bottleneck || isAsync(now.nodes[0])) return 0;
  const waitNs = now.times.stageNs[0];
  return waitNs > NOTABLE_WAIT * Math.max(now.gapNs ?? 0, now.bottleneck.stageNs) ? waitNs : 0;
}

function widen(pipeline: Pipeline, now: Prediction, bottleneck: Bottleneck): Draft {
  const slow = now.nodes[bottleneck.node];
  const reader = readerOf(now, bottleneck);
  if (reader && (reader.name.startsWith('FlatMap') ? !canBeMadeParallel(slow) : true)) {
    return widenReader(pipeline, reader);
  }
  if (usesPool(slow) || canBeMadeParallel(slow)) return widenCalls(pipeline, now, slow);
  if (slow.name.startsWith('Filter')) {
    const advice = `Let tf.data run the predicate of ${nodeTitle(slow)} on several threads.`;
    return { kind: 'parallel', advice, python: optionCode('experimental_optimization.filter_parallelization', 'True') };
  }
  // A cache would freeze the order.
  if (slow.name.startsWith('Shuffle')) {
    const advice = `${nodeTitle(slow)} is slow, as it is while a large buffer fills. Take the model later in the run, or shuffle the file names and use a smaller buffer.`;
    return { kind: 'shuffle', advice, python: 'dataset = dataset.shuffle(smaller_buffer_size)' };
  }
  if (HANDS_ON.test(slow.name)) {
    const advice = `${nodeTitle(slow)} only hands elements on, at a cost for each. Work on fewer, larger elements: batch as early as you can.`;
    return { kind: 'batch', advice, python: 'dataset = dataset.batch(batch_size)' };
  }
  const advice = `${nodeTitle(slow)} has no parallel form. If its output is the same each epoch, cache it just after.`;
  return { kind: 'cache', advice, python: 'dataset = dataset.cache()' };
}

/** The nearest node of the stage that opened the slow one as one of its many inputs. */
function readerOf({ nodes }: Prediction, { node, head }: Bottleneck): PipelineNode | null {
  for (let index = node; index !== head; index = nodes[index].parent) {
    const parent = nodes[nodes[index].parent];
    if (opensInputs(parent) && parent.inputs[0] !== index) return parent;
  }
  return null;
}

function widenReader(pipeline: Pipeline, reader: PipelineNode): Draft {
  const title = nodeTitle(reader);
  if (reader.name.startsWith('FlatMap')) {
    const advice = `${title} reads one input at a time. Split the data into several files or shards and read them together.`;
    return { kind: 'parallel', advice, python: parallelCall(reader, AUTOTUNE, USUAL_CALLS) };
  }
  const key = (parameter: string): string => knobKey(pipeline, reader.fold, parameter);
  const cycle = cycleLengthOf(reader);
  const calls = parameterOf(reader, 'parallelism')?.value ?? 1;
  if (calls < cycle) {
    const advice = `${title} reads ${calls} of its ${cycle} open inputs at a time. Read them all at once.`;
    const settings = { [key('parallelism')]: cycle };
    return { kind: 'parallel', advice, python: parallelCall(reader, cycle, cycle), settings };
  }
  const wider = Math.max(2 * cycle, USUAL_CALLS);
  return {
    kind: 'cycle',
    advice: `${title} has only ${plural(cycle, 'input')} open. Open more at once; this changes the order of elements.`,
    python: parallelCall(reader, wider, wider),
    settings: { [key('parallelism')]: wider, [key('cycle_length')]: wider },
  };
}

function widenCalls(pipeline: Pipeline, now: Prediction, slow: PipelineNode): Draft {
  const title = nodeTitle(slow);
  const key = knobKey(pipeline, slow.fold, 'parallelism');
  const parallelism = parameterOf(slow, 'parallelism');
  const pool = poolSizeIn(now);
  if (parallelism && parallelism.value >= parallelism.max) {
    const { asked, max, autotuned } = parallelism;
    const threads = asked > max ? asked : 2 * max;
    const fault = asked > max ? `asks for ${asked} parallel calls, but the pool has` : 'already uses the whole pool of';
    // A fixed count of calls would leave the new threads idle.
    const moreCalls = asked < threads && !autotuned ? `\n${parallelCall(slow, threads, 0)}` : '';
    return {
      kind: 'pool',
      advice: `${title} ${fault} ${plural(max, 'thread')}. Use a larger thread pool.`,
      python: poolCode(threads) + moreCalls,
      settings: { [POOL_KEY]: threads, [key]: threads },
    };
  }
  const current = parallelism?.value ?? 1;
  const calls = pool !== null && pool > current ? pool : Math.max(USUAL_CALLS, 2 * current);
  const fault = current === 1 ? 'runs one call at a time' : `runs only ${current} calls at a time`;
  return {
    kind: 'parallel',
    advice: `${title} ${fault}. Run up to ${calls} in parallel.`,
    // Where the autotuner chose too few, handing the choice back to it would change nothing.
    python: parallelCall(slow, parallelism?.autotuned ? calls : AUTOTUNE, 0),
    settings: { [key]: calls },
  };
}

function moveFilter({ nodes }: Prediction, bottleneck: Bottleneck): Draft | null {
  const slow = nodes[bottleneck.node];
  if (!slow.name.includes('Map') || opensInputs(slow)) return null;
  for (let index = slow.parent; index >= 0; index = nodes[index].parent) {
    const filter = nodes[index];
    const kept = 1 / ratioOf(filter, nodes);
    if (!/^(Parallel)?Filter/.test(filter.name) || kept > SELECTIVE_FILTER) continue;
    return {
      kind: 'filter',
      advice: `${nodeTitle(filter)} drops ${formatPercent(1 - kept)} of what ${nodeTitle(slow)} makes. If the predicate can do without the map's result, filter before the map.`,
      python: 'dataset = dataset.filter(predicate).map(fn)',
    };
  }
  return null;
}

function addPrefetch(pipeline: Pipeline, now: Prediction): Draft | null {
  const waitNs = unhiddenWaitNs(now);
  if (waitNs === 0) return null;
  return {
    kind: 'prefetch',
    advice: `The last ${formatDuration(waitNs)} of work on each ${outputNoun(pipeline)[0]} starts only when the consumer asks. End the pipeline with a prefetch.`,
    python: `dataset = dataset.prefetch(${AUTOTUNE})`,
  };
}
