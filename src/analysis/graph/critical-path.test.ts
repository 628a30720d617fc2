import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { examplePath, fixturePath } from '../../../test/files.ts';
import {
  buildGraph,
  costGraphPart,
  firstGraph,
  graphDefPart,
  namesOf,
  nodeDef,
  rendezvous,
} from '../../../test/graphs.ts';
import { runOf } from '../../../test/open.ts';
import { buildTrace } from '../../../test/traces.ts';
import { criticalPath } from './critical-path.ts';
import { runCriticalPath } from './run-path.ts';
import { availableWeights, costTimesNs, measuredTimesNs } from './weights.ts';
import { whatIf } from './what-if.ts';

describe('critical path', () => {
  it('crosses devices through Send and Recv', async () => {
    const node = (name, id, costUs, input?) => ({
      name,
      id,
      computeCost: BigInt(costUs),
      inputInfo: input ? [{ precedingNode: input }] : [],
    });
    const cpu = [node('_SOURCE', 0, 0), node('read', 1, 30), node('read/_0', 2, 0, 1), node('log', 3, 25, 1)];
    const gpu = [node('_SOURCE', 0, 0), node('read/_1', 1, 0), node('conv', 2, 40, 1)];
    const costGraph = [costGraphPart({ node: [...cpu, ...gpu] })];
    const pair = rendezvous('edge_1_read', 'cpu', 'gpu');
    const partitionGraphs = [
      graphDefPart({ node: [nodeDef('read = Read()'), nodeDef('read/_0 = _Send(read)', pair)] }),
      graphDefPart({ node: [nodeDef('read/_1 = _Recv()', pair), nodeDef('conv = Conv2D(read/_1)')] }),
    ];
    const joined = await firstGraph({ costGraph, partitionGraphs });
    const path = criticalPath(joined, costTimesNs(joined)!);
    expect(namesOf(joined, path.nodes)).toEqual(['read', 'read/_0', 'read/_1', 'conv']);
    expect(path).toMatchObject({ lengthNs: 70_000, totalWorkNs: 95_000, parallelism: 95 / 70, transfers: 1 });
    expect(path.slackNs[3]).toBe(15_000);

    const apart = await firstGraph({ costGraph });
    expect(criticalPath(apart, costTimesNs(apart)!).lengthNs).toBe(55_000);

    const trace = buildTrace({
      'CPU 0/ops': ['read:Read 0-5'],
      'GPU 0/copies': ['edge_1_read:MEMCPYHtoD 5-12'],
      'GPU 0/kernels': ['conv:Conv2D 12-20'],
    });
    expect(criticalPath(joined, measuredTimesNs(joined, trace, null)!).lengthNs).toBe(20);
  });

  it('cuts a loop at its next iteration, wherever the search enters it', async () => {
    const graph = await buildGraph(
      'body = Add(merge)',
      'next = NextIteration(body)',
      'merge = Merge(enter, next)',
      'enter = Enter()',
    );
    const path = criticalPath(graph, Float64Array.of(1, 1, 1, 1));
    expect([namesOf(graph, path.nodes), path.cutEdges]).toEqual([['enter', 'merge', 'body', 'next'], 1]);
  });

  it('cuts any other cycle too', async () => {
    const graph = await buildGraph('a = A(b)', 'b = B(a)', 'c = C(c)');
    expect(criticalPath(graph, Float64Array.of(1, 2, 1))).toMatchObject({ lengthNs: 3, cutEdges: 2 });
  });

  it('agrees with trying every path', async () => {
    const nodes = fc.array(
      fc.record({ weight: fc.nat(9), inputs: fc.array(fc.nat(), { maxLength: 3 }), place: fc.nat() }),
      { minLength: 1, maxLength: 9 },
    );
    const property = fc.asyncProperty(nodes, async (fields) => {
      const inputsOf = (node) => (node === 0 ? [] : fields[node].inputs.map((input) => input % node));
      const pathsTo = (node) => [
        [node],
        ...inputsOf(node)
          .flatMap(pathsTo)
          .map((path) => [...path, node]),
      ];
      const weigh = (path) => path.reduce((sum, node) => sum + fields[node].weight, 0);
      const paths = fields.flatMap((_, node) => pathsTo(node));
      const longest = (some) => some.reduce((most, path) => Math.max(most, weigh(path)), 0);

      const fileOrder = [...fields.keys()].sort((a, b) => fields[a].place - fields[b].place);
      const graph = await buildGraph(...fileOrder.map((node) => `${node} = Op(${inputsOf(node).join(', ')})`));
      const found = criticalPath(
        graph,
        Float64Array.from(fileOrder, (node) => fields[node].weight),
      );
      const chosen = Array.from(found.nodes, (node) => fileOrder[node]);
      expect([found.lengthNs, weigh(chosen)]).toEqual([longest(paths), longest(paths)]);
      expect([[], ...paths]).toContainEqual(chosen);
      expect([...found.slackNs]).toEqual(
        fileOrder.map((node) => longest(paths) - longest(paths.filter((path) => path.includes(node)))),
      );
    });
    await fc.assert(property);
  });

  it('follows a chain too long for recursion', async () => {
    const node = Array.from({ length: 30_000 }, (_, id) => ({ id, controlInput: id ? [id - 1] : [] }));
    const graph = await firstGraph({ costGraph: [costGraphPart({ node })] });
    expect(criticalPath(graph, new Float64Array(node.length).fill(1)).nodes).toHaveLength(node.length);
  });
});

describe('weights', () => {
  it('prefers the traced step to compute_cost, which includes warm-up', async () => {
    const run = await runOf(fixturePath('mlp.run_metadata.pb'));
    const { graph, source } = (await runCriticalPath(run))!;
    const relu = namesOf(graph, graph.name.keys()).indexOf('Relu');
    const [measured, cost] = availableWeights(graph, run).map(({ weightsNs }) => weightsNs[relu]);
    expect([source, Math.floor(measured / 1000), cost / 1000]).toEqual(['measured', 232, 54_636]);
  });

  it("does not lay a trace over another model's graph", async () => {
    const { trace } = await runOf(fixturePath('mlp.run_metadata.pb'));
    const other = await runOf(examplePath('convnet_before.run_metadata.pb'));
    expect(measuredTimesNs(await other.graphs[0].load(), trace!, null)).toBeNull();
  });
});

it('what-if finds the path that takes over', async () => {
  const graph = await buildGraph('in = In()', 'net/a = Conv(in)', 'net/b = Relu(net/a)', 'network = Conv(in)');
  const weightsNs = Float64Array.of(10, 60, 20, 50);
  const tried = (kind, name, factor) => {
    const { path, beforeNs, changedNodes } = whatIf(graph, weightsNs, [{ kind, name, factor }]);
    return [beforeNs, path.lengthNs, namesOf(graph, path.nodes).at(-1), changedNodes];
  };
  expect(tried('node', 'net/a', 4)).toEqual([90, 60, 'network', 1]);
  expect(tried('op', 'Conv', 2)).toEqual([90, 60, 'net/b', 2]);
  expect(tried('scope', 'net', Infinity)).toEqual([90, 60, 'network', 2]);
  expect(tried('node', 'absent', 2)).toEqual([90, 90, 'net/b', 0]);
});
