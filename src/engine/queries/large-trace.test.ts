import { range } from 'd3-array';
import { expect, test, vi } from 'vitest';
import { inputFile } from '../../../test/open.ts';
import { LOCAL, ran, stepStatsBytes } from '../../../test/step-stats.ts';
import { concatBytes } from '../../formats/wire/spans.ts';
import { loadBuiltInOps } from '../built-in-ops.ts';
import { Engine } from '../engine.ts';

test('an op of a large trace is described without reading the file again, until its graph is in sight', async () => {
  const chain = range(1000).map((node) => ran(`model/layer_${node}`, `Relu(model/layer_${node - 1})`, node, 1));
  const bytes = concatBytes(Array(201).fill(stepStatsBytes([`${LOCAL}/device:CPU:0`, chain])));
  const engine = new Engine({ loadBuiltInOps });
  await engine.open([inputFile(bytes)]);
  const target = { profileId: 'file', step: null };
  const selection = { node: 'model/layer_7' };
  const inGraph = { graph: null, selection, timing: { weights: null, speedups: [] } };

  const { details } = (await engine.run(target)).trace!;
  const passes = [vi.spyOn(details, 'links'), vi.spyOn(details, 'memory')];
  expect((await engine.ask('selectedOp', target, selection))!.runs).toMatchObject({ count: 201, medianNs: 1000 });
  expect((await engine.ask('opSignature', target, { op: 'Relu', selection }))!.inputNames).toEqual(['features']);
  expect(await engine.ask('graphNode', target, { ...inGraph, inPassing: true })).toBeNull();
  for (const pass of passes) expect(pass).not.toHaveBeenCalled();

  expect(await engine.ask('graphNode', target, inGraph)).toMatchObject({ op: 'Relu' });
  for (const pass of passes) expect(pass).toHaveBeenCalled();
});
