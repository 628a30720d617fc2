import { range } from 'd3-array';
import { expect, test } from 'vitest';
import { LOCAL, ran, stepStatsBytes } from '../../../test/step-stats.ts';
import { concatBytes } from '../../formats/wire/spans.ts';
import { loadBuiltInOps } from '../built-in-ops.ts';
import { Engine } from '../engine.ts';

test('an op of a large trace is described without reading the file again, until its graph is in sight', async () => {
  const chain = range(1000).map((node) => ran(`model/layer_${node}`, `Relu(model/layer_${node - 1})`, node, 1));
  const bytes = concatBytes(Array(201).fill(stepStatsBytes([`${LOCAL}/device:CPU:0`, chain])));
  let bytesRead = 0;
  const read = async (start, end) => {
    bytesRead += end - start;
    return bytes.subarray(start, end);
  };
  const engine = new Engine({ loadBuiltInOps });
  await engine.open([{ name: 'file', source: { size: bytes.length, read } }]);
  const target = { profileId: 'file', step: null };
  const selection = { node: 'model/layer_7' };
  const inGraph = { graph: null, selection, timing: { weights: null, speedups: [] } };

  bytesRead = 0;
  expect((await engine.ask('selectedOp', target, selection))!.runs).toMatchObject({ count: 201, medianNs: 1000 });
  expect((await engine.ask('opSignature', target, { op: 'Relu', selection }))!.inputNames).toEqual(['features']);
  expect(await engine.ask('graphNode', target, { ...inGraph, inPassing: true })).toBeNull();
  expect(bytesRead).toBeLessThan(10_000);

  expect(await engine.ask('graphNode', target, inGraph)).toMatchObject({ op: 'Relu' });
  expect(bytesRead).toBeGreaterThan(bytes.length);
});
