import { randomInt, randomLcg, randomLogNormal } from 'd3-random';

/** A synthetic training run. Every format is written from this, so each holds the same events. */
export interface Workload {
  events: number;
  /** Distinct node names. */
  nodes: number;
  lanes: number;
  /** Above 1, a lane's events lie inside one another, this deep. */
  depth: number;
  seed: number;
}

export interface OpNode {
  name: string;
  op: string;
  /** Earlier nodes. */
  inputs: number[];
  /** The shape of each output, of floats. */
  outputs: number[][];
}

export interface OpRun {
  node: number;
  lane: number;
  /** From `EPOCH_US`. */
  startUs: number;
  durationUs: number;
}

export const EPOCH_US = 1_798_907_981_000_000;
export const LANES_PER_DEVICE = 8;

const OPS = ['Conv2D', 'MatMul', 'BiasAdd', 'Relu', 'FusedBatchNormV3', 'AddV2', 'Mul', 'Reshape', 'Transpose', 'Sum']
  .concat(['Softmax', 'BatchMatMulV2', 'AddN', 'Cast', 'ConcatV2', 'StridedSlice', 'Mean', 'RealDiv', 'Rsqrt', 'Sub'])
  .concat(['ReadVariableOp', 'ResourceApplyAdam', 'Identity', 'Tile', 'Shape', 'Pack', 'Neg', 'Square', 'MaxPool']);
const LAYERS = ['attention', 'dense', 'norm', 'conv', 'gate', 'pool'];
const NODES_PER_LAYER = 20;
const BLOCKS_PER_STAGE = 24;
/** A node's inputs are at least this far back, so that with as many lanes they have ended before it starts. */
const NEAREST_INPUT = 32;

export function deviceName(device: number): string {
  return `/job:localhost/replica:0/task:0/device:CPU:${device}`;
}

export function tensorBytes(shape: number[]): number {
  return shape.reduce((bytes, size) => bytes * size, 4);
}

/** A forward half, then its gradient in reverse, which also reads the forward nodes as real gradients do. */
export function makeNodes({ nodes: count, seed }: Pick<Workload, 'nodes' | 'seed'>): OpNode[] {
  const random = randomLcg(seed);
  const below = (limit: number): number => Math.floor(random() * limit);
  return Array.from({ length: count }, (_, index) => {
    const isGradient = index >= count / 2;
    const forward = isGradient ? count - 1 - index : index;
    const layer = Math.floor(forward / NODES_PER_LAYER);
    const block = Math.floor(layer / LAYERS.length);
    const scope = `stage${Math.floor(block / BLOCKS_PER_STAGE)}/block_${block}/${LAYERS[layer % LAYERS.length]}`;
    const op = OPS[below(OPS.length)];
    const nearby = Array.from({ length: 1 + below(2) }, () => index - NEAREST_INPUT - below(NEAREST_INPUT));
    const inputs = isGradient && random() < 0.3 ? [...nearby, forward] : nearby;
    return {
      name: `${isGradient ? 'gradients/' : ''}${scope}/${op}_${forward % NODES_PER_LAYER}`,
      op,
      inputs: inputs.filter((input) => input >= 0 && input <= index - NEAREST_INPUT),
      outputs: Array.from({ length: random() < 0.15 ? 2 : 1 }, () =>
        Array.from({ length: 1 + below(3) }, () => 4 << below(5)),
      ),
    };
  });
}

/** The runs of some lanes, roughly in time order. A lane's runs do not depend on which others are asked for. */
export function* runsOf(workload: Workload, firstLane: number, endLane: number): Generator<OpRun> {
  const { events, nodes, lanes, depth, seed } = workload;
  const roundLengthUs = randomLogNormal.source(randomLcg(seed))(3.5, 1.2);
  const percents = Array.from({ length: Math.min(endLane, lanes) - firstLane }, (_, index) =>
    randomInt.source(randomLcg(seed * 100_003 + (firstLane + index) * 7919))(100),
  );
  for (let round = 0, roundStartUs = 0, lengthUs = 0; round * lanes < events; round++) {
    const level = round % depth;
    if (level === 0) {
      roundStartUs += lengthUs + 1;
      lengthUs = Math.ceil(roundLengthUs()) + 2 * depth;
    }
    for (let lane = firstLane; lane < firstLane + percents.length && round * lanes + lane < events; lane++) {
      const percent = percents[lane - firstLane];
      const delayUs = depth > 1 ? level : Math.floor((lengthUs * percent()) / 400);
      const durationUs = depth > 1 ? lengthUs - 2 * level : 1 + Math.floor(((lengthUs - delayUs) * percent()) / 100);
      yield { node: (round * lanes + lane) % nodes, lane, startUs: roundStartUs + delayUs, durationUs };
    }
  }
}
