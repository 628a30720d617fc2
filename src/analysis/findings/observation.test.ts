import { expect, it } from 'vitest';
import { buildModel, gapsOf, source } from '../../../test/pipelines.ts';
import { buildRun } from '../../../test/runs.ts';
import { observation } from './observation.ts';

const said = (run) => `${observation(run, [])!.title} ${observation(run, [])!.detail}`;
const ofOps = (...events) => said(buildRun({ 'CPU 0/ops': events }));

it('names the types that a healthy step spends its time in', () => {
  const text = ofOps('a:Conv2D 0-60', 'b:MatMul 60-95', 'c:Relu 95-100');
  expect(text).toMatch(
    /^Nothing looks wrong: 95% of the computing is in convolutions and matrix products.*less arithmetic/,
  );
  expect(ofOps('a:Conv2D 0-85', 'b:Tanh 85-100')).toMatch(/85% of the computing is in convolutions\..*less arithmetic/);
  expect(ofOps('a:Conv2D 0-55', 'b:Tanh 55-100')).toMatch(
    /100% of the computing is in convolutions and Tanh.*try compiling/,
  );
});

it("names the backward pass and the costliest scope below the model's own", () => {
  expect(ofOps('net/a/x:MatMul 0-20', 'net/b/x:MatMul 20-55', 'gradients/net/a/x_grad/x:MatMul 55-100')).toContain(
    'Gradients take 45%. The costliest scope is net/a, with 65%.',
  );
  expect(ofOps('a:MatMul 0-50', 'b:MatMul 50-100')).not.toMatch(/Gradients|scope/);
});

it('calls no step healthy that is too short, mostly gaps, or untraced', () => {
  expect(ofOps('a:MatMul 0-1', 'b:MatMul 1.5-2')).toMatch(/^At 2 ms this is too short to judge/);
  expect(ofOps('a:MatMul 0-30', 'b:MatMul 75-100')).toMatch(/only 55 ms \(55% of the step\).*longest gap is 45 ms/);
  expect(said(buildRun({ 'GPU 0/launch': ['a:MatMul 0-1', 'b:MatMul 99-100'] }))).toContain('were not traced');
});

it('gives way to a finding on time, unless it warns of untraced kernels', () => {
  const found = [{ stake: { ns: 1e6, share: 0.5 } }] as any;
  expect(observation(buildRun({ 'CPU 0/ops': ['a:MatMul 0-100'] }), found)).toBeNull();
  expect(observation(buildRun({ 'GPU 0/launch': ['a:MatMul 0-100'] }), found)?.title).toContain('were not traced');
});

it('says that a pipeline keeps up only when its gaps show it', () => {
  const ofPipeline = (gaps) => said({ trace: null, pipeline: buildModel(source(100, 100), gapsOf(1000, gaps)) });
  expect(ofPipeline(100)).toMatch(/^The input pipeline keeps up/);
  expect(ofPipeline(3)).toMatch(/^This model cannot tell/);
});
