import { expect, test } from 'vitest';
import { buildModel, node, source } from '../../../test/pipelines.ts';
import { NodeClass } from '../../proto/gen/model_pb.ts';
import { maxBufferedBytes } from './buffers.ts';
import { autotunerTargetNs, consumerGapNs } from './gaps.ts';
import { outputTimeNs, queueWaitNs, workPerElementNs } from './output-time.ts';
import { stageTimes } from './stages.ts';
import { pipelineOf } from './tree.ts';

// The expected values were produced by TensorFlow 2.19.1's own model code.

function figures(root, requestGapNs = 0) {
  const { nodes } = pipelineOf(buildModel(root));
  return {
    output: outputTimeNs(nodes, 0),
    pausedOutput: outputTimeNs(nodes, requestGapNs),
    work: workPerElementNs(nodes),
    stages: [...stageTimes(nodes).stageNs].filter((timeNs) => timeNs > 0),
    bytes: maxBufferedBytes(nodes),
  };
}
const near = (value) => expect.closeTo(value, 5);
const allEqual = (value) => ({ output: near(value), work: near(value), stages: [near(value)] });

test('1: the wait at a queue, in its edge cases', () => {
  expect(queueWaitNs(100, 100, 3)).toBe(25);
  expect(queueWaitNs(100, 0, 5)).toBe(100);
  expect(queueWaitNs(0, 100, 5)).toBe(0);
  expect(queueWaitNs(100, 50, 0)).toBe(100);
});

test('2: the wait with a slower consumer and with a slower producer', () => {
  expect(queueWaitNs(100, 200, 2)).toEqual(near(14.285714));
  expect(queueWaitNs(200, 100, 2)).toEqual(near(114.285714));
});

test('3: a known ratio', () => {
  const root = node('Zip', NodeClass.KNOWN_RATIO, 2, 128, { ratio: 4 }, source(2, 100), source(2, 200));
  expect(figures(root)).toMatchObject(allEqual(664));
});

test('4: a sequential interleave', () => {
  const inputs = [source(0, 0), source(1, 200), source(1, 300)];
  const root = node('Interleave', NodeClass.INTERLEAVE_MANY, 2, 100, { parameters: { cycle_length: 2 } }, ...inputs);
  expect(figures(root)).toMatchObject(allEqual(300));
});

test('5: an unknown ratio', () => {
  expect(figures(node('Filter', NodeClass.UNKNOWN_RATIO, 25, 500, {}, source(100, 3000)))).toMatchObject(allEqual(140));
});

function prefetchedMap(parallelism) {
  const buffered = (parameters) => ({ ratio: 1, memoryRatio: 1, bytesProduced: 400000n, parameters });
  const map = node('Map', NodeClass.ASYNC_KNOWN_RATIO, 400, 400000, buffered({ parallelism }), source(400, 40000));
  const batch = node('Batch', NodeClass.KNOWN_RATIO, 100, 5000, { ratio: 4 }, map);
  return node('Prefetch', NodeClass.ASYNC_KNOWN_RATIO, 100, 1000, buffered({ buffer_size: 2 }), batch);
}

test('6: a prefetch of a parallel map', () => {
  expect(figures(prefetchedMap(2), 2000)).toEqual({
    output: near(2062.242946),
    pausedOutput: near(709.209303),
    work: 4460,
    stages: [60, 2400],
    bytes: 10000,
  });
});

test('7: the same with more parallelism', () => {
  expect(figures(prefetchedMap(8), 2000)).toMatchObject({
    output: near(558.141071),
    pausedOutput: near(40.538187),
    stages: [60, 900],
    bytes: 16000,
  });
});

function parallelInterleave(deterministic) {
  const parameters = { parallelism: 2, cycle_length: 2, deterministic };
  const inputs = [source(2, 1000), source(50, 5000), source(50, 15000), source(5, 50000, { autotune: false })];
  return node('ParallelInterleaveV4', NodeClass.ASYNC_INTERLEAVE_MANY, 100, 2000, { parameters }, ...inputs);
}

test('8: a parallel interleave in order', () => {
  expect(figures(parallelInterleave(1), 80)).toMatchObject({
    output: near(100.645161),
    pausedOutput: near(53.333333),
    work: 220,
    stages: [near(170)],
  });
});

test('9: a parallel interleave out of order', () => {
  expect(figures(parallelInterleave(0)).stages).toEqual([near(95)]);
});

test('10: a fused map and batch with elements in its buffer', () => {
  const fields = {
    ratio: 4,
    memoryRatio: 4,
    bytesProduced: 8000n,
    bufferedElements: 2n,
    bufferedBytes: 2400n,
    parameters: { parallelism: 8 },
  };
  expect(figures(node('MapAndBatch', NodeClass.ASYNC_KNOWN_RATIO, 8, 8000, fields, source(40, 2000)))).toMatchObject({
    output: near(224.224806),
    work: 1200,
    stages: [300],
    bytes: 2200,
  });
});

test('11: the target time needs 100 gaps and drops outliers', () => {
  const gaps = (gapTimes) => pipelineOf(buildModel(source(1, 1), { gapTimes })).gapsNs;
  expect(autotunerTargetNs(gaps(Array(99).fill(10n)))).toBe(0);
  expect(autotunerTargetNs(gaps([...Array(99).fill(10n), 1000n]))).toBe(10000);
});

test('the verdict needs only ten gaps', () => {
  expect(consumerGapNs(Array(9).fill(7))).toBeNull();
  expect(consumerGapNs(Array(10).fill(7))).toBe(7);
});
