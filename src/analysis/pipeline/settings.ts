import { InputError } from '../../model/errors.ts';
import { NodeClass } from '../../proto/gen/model_pb.ts';
import { CONSUMER_KEY, knobKey, knobsOf, POOL_KEY, poolSizeOf, usesPool } from './knobs.ts';
import { cycleLengthOf } from './stages.ts';
import {
  isAsync,
  isInterleave,
  nodeTitle,
  parameterOf,
  type Parameter,
  type Pipeline,
  type PipelineNode,
} from './tree.ts';

/** A what-if: values by `ID.PARAMETER`, such as `5.parallelism`, or by `pool.threads` or `consumer.ms`. */
export type Settings = Readonly<Record<string, number>>;

const LARGEST_SETTING = 1e9;

/** Reads the values of `--set`. */
export function parseSettings(texts: readonly string[]): Settings {
  return Object.fromEntries(
    texts.map((text) => {
      const match = /^(\w+\.\w+)=(\d+(?:\.\d+)?)$/.exec(text.trim());
      if (!match) throw new InputError(`--set takes ID.PARAMETER=VALUE, such as 5.parallelism=8, not "${text}".`);
      return [match[1], Number(match[2])];
    }),
  );
}

/** The same settings under the keys of their knobs. Throws an `InputError` for one that the pipeline cannot take. */
export function checkedSettings(pipeline: Pipeline, settings: Settings): Settings {
  return Object.fromEntries(
    Object.entries(settings).map(([given, value]) => {
      const { key, least } = findKnob(pipeline, given);
      const whole = key !== CONSUMER_KEY;
      if (!(value >= least && value <= LARGEST_SETTING) || (whole && !Number.isInteger(value))) {
        throw new InputError(`${given} takes a ${whole ? 'whole ' : ''}number from ${least} to 1e9, not ${value}.`);
      }
      return [key, value];
    }),
  );
}

function findKnob(pipeline: Pipeline, key: string): { key: string; least: number } {
  if (key === POOL_KEY) return { key, least: 1 };
  if (key === CONSUMER_KEY) return { key, least: 0 };
  const [id, parameter] = key.split('.');
  const node = pipeline.nodes.find((candidate) => String(candidate.id) === id);
  const knob = node && knobsOf(pipeline, node.fold).find((candidate) => candidate.parameter === parameter);
  if (knob) return knob;
  const keys = pipeline.folds.flatMap((_, fold) => knobsOf(pipeline, fold).map((candidate) => candidate.key));
  const fault = node ? `${nodeTitle(node)} has no "${parameter}" to set` : `The pipeline has no node ${id}`;
  throw new InputError(`${fault}. You can set ${[...keys.slice(0, 20), POOL_KEY].join(', ')} and ${CONSUMER_KEY}.`);
}

/** The nodes as they would be under checked settings. */
export function applySettings(pipeline: Pipeline, settings: Settings): PipelineNode[] {
  if (Object.keys(settings).length === 0) return pipeline.nodes;
  const poolSize = poolSizeOf(pipeline.nodes);
  const threads: number | undefined = settings[POOL_KEY];
  return pipeline.nodes.map((recorded) => {
    const setting = (name: string): number | undefined => settings[knobKey(pipeline, recorded.fold, name)];
    const node = { ...recorded, parameters: recorded.parameters.map((parameter) => ({ ...parameter })) };
    const calls = setting('parallelism');
    if (calls && !isAsync(node)) makeParallel(node, poolSize);

    const cycle = setting('cycle_length');
    if (isInterleave(node) && (cycle ?? calls) !== undefined) {
      const recordedCycle = cycleLengthOf(recorded);
      setConstant(node, 'cycle_length', cycle ?? recordedCycle);
      node.cycleScale = (cycle ?? recordedCycle) / recordedCycle;
    }
    for (const name of ['buffer_size', 'max_buffered_elements']) {
      const size = setting(name);
      if (size !== undefined) setConstant(node, name, size);
    }

    const parallelism = parameterOf(node, 'parallelism');
    if (!parallelism) return node;
    if (calls) Object.assign(parallelism, { asked: calls, autotuned: false });
    if (cycle !== undefined) parallelism.max = cycle;
    if (threads !== undefined && usesPool(node)) parallelism.max = threads;
    parallelism.value = Math.min(parallelism.asked, parallelism.max);
    return node;
  });
}

function makeParallel(node: PipelineNode, poolSize: number | null): void {
  const interleaves = isInterleave(node);
  const max = interleaves ? cycleLengthOf(node) : (poolSize ?? Infinity);
  node.name = `Parallel${node.name}`;
  node.nodeClass = interleaves ? NodeClass.ASYNC_INTERLEAVE_MANY : NodeClass.ASYNC_KNOWN_RATIO;
  node.memoryRatio = 1;
  node.parameters.push({ ...constant('parallelism', 1), max });
  if (interleaves) setConstant(node, 'deterministic', 1);
}

function constant(name: string, value: number): Parameter {
  return { name, value, asked: value, min: value, max: value, autotuned: false };
}

function setConstant(node: PipelineNode, name: string, value: number): void {
  const parameter = parameterOf(node, name);
  if (parameter) Object.assign(parameter, constant(name, value));
  else node.parameters.push(constant(name, value));
}
