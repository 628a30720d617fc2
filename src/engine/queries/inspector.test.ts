import { expect, it } from 'vitest';
import { buildRun } from '../../../test/runs.ts';
import { LinkKind } from '../../model/trace-details.ts';
import { inspectorQueries } from './inspector.ts';

const run = buildRun(
  {
    'GPU 0/launch': ['x:Const 0-1', 'conv:Conv2D 1-2', 'relu:Relu 2-3', 'conv:Conv2D 20-21'],
    'GPU 0/kernels': ['pad@conv:Conv2D 3-4', 'gemm@conv:Conv2D 4-10'],
  },
  {
    links: [
      [0, 1, LinkKind.Data],
      [1, 2, LinkKind.Data],
      [1, 4, LinkKind.Launch],
      [1, 5, LinkKind.Launch],
    ],
  },
);
run.trace!.details.event = async (event) =>
  ({ fields: [], inputs: [], outputs: event < 4 ? [{ shape: `of event ${event}` }] : [] }) as any;

async function labelsAround(selection) {
  const lists = Object.entries((await inspectorQueries.selectedNeighbours(run, selection))!);
  return Object.fromEntries(lists.map(([side, { shown }]) => [side, shown.map(({ label }) => label).join()]));
}

it("keeps an op's kernels apart from its consumers", async () => {
  expect(await labelsAround({ node: 'conv', startNs: 1e6 })).toEqual({
    inputs: 'x',
    consumers: 'relu',
    launchedBy: '',
    launched: 'pad,gemm',
  });
});

it('gives a kernel the tensors of the run that launched it', async () => {
  const kernel = { node: 'conv', startNs: 4e6 };
  expect(await labelsAround(kernel)).toEqual({ inputs: 'x', consumers: 'relu', launchedBy: 'conv', launched: '' });
  expect((await inspectorQueries.selectedOp(run, kernel))!.outputs).toEqual([{ shape: 'of event 1' }]);
});

it("gives an input the shape of its producer's output in that slot", async () => {
  const split = buildRun({ 'CPU 0/ops': ['split:Split 0-1', 'add:Add 1-2'] });
  const outputs = ['[2]', '[3]'].map((shape, slot) => ({ slot, dtype: 'float', shape }));
  split.trace!.details.event = async () => ({ fields: [], inputs: [], outputs }) as any;
  const inputs = ['split', 'split:1', 'split:2', 'split/_7'].map(
    (label) => ({ label, selection: { node: 'split' }, kind: 'data' }) as const,
  );
  expect(await inspectorQueries.inputTypes(split, inputs)).toEqual([
    ['split', 'float [2]'],
    ['split:1', 'float [3]'],
  ]);
  outputs.pop();
  expect(await inspectorQueries.inputTypes(split, inputs.slice(3))).toEqual([['split/_7', 'float [2]']]);
});
