import { describe, expect, it } from 'vitest';
import { buildGraph, namesOf } from '../../../test/graphs.ts';
import { childLabels, connectionTexts, outlineOf } from '../../../test/outlines.ts';
import { LinkKind } from './links.ts';
import { reachable } from './subgraph.ts';
import { itemTotals, keysAbove } from './tree.ts';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();
const block = (name, input) => [`${name}/in = Mul(${input})`, `${name}/out = Relu(${name}/in)`];

describe('scopes', () => {
  it('bundles the edges between closed scopes, and follows them into an open one', async () => {
    const graph = await buildGraph(...block('a', ''), ...block('b', 'a/out, a/in'), 'end = NoOp(^b/out)');
    const closed = outlineOf(graph);
    expect(connectionTexts(closed)).toEqual(['a > b', 'b > end']);
    expect([...closed.links.kind]).toEqual([LinkKind.Data, LinkKind.Control]);
    expect(closed.links.labels[closed.links.label[0]]).toBe('2 tensors');
    expect(connectionTexts(outlineOf(graph, { open: ['b'] }))).toEqual(['a > in', 'in > out', 'out > end']);
  });

  it('enters a scope that is alone at its level, and makes no box of a scope with one thing in it', async () => {
    const graph = await buildGraph(
      'x = _Arg()',
      ...block('model/net/a', 'x'),
      ...block('model/net/b', 'model/net/a/out'),
      'model/net/head/Mean = Mean(model/net/b/out)',
    );
    expect(childLabels(outlineOf(graph), 'model/net')).toEqual(['a', 'b', 'head/Mean']);
  });

  it('draws a gradient sum with its terms, and counts it in the scope of its name', async () => {
    const graph = await buildGraph(
      ...block('gradients/b', ''),
      'gradients/AddN = AddN(gradients/b/in, gradients/b/out)',
      ...block('gradients/a', 'gradients/AddN'),
    );
    const outline = outlineOf(graph);
    expect(connectionTexts(outline)).toEqual(['b > a']);
    const totals = itemTotals(outline.tree, [1, 2, 100, 4, 8]);
    const totalOf = (label) => totals[outline.itemOfBox[outline.boxes.label.indexOf(label)]];
    expect(['b', 'a', 'gradients'].map(totalOf)).toEqual([3, 12, 115]);
  });

  it('copes with names of slashes alone, and with a very deep one', async () => {
    const deep = 'a/'.repeat(3000);
    const outline = outlineOf(await buildGraph('/ = A()', '//x = A(/)', `${deep}y = A()`, `${deep}z = A()`), {
      open: true,
    });
    expect(outline.boxes.node.filter((node) => node >= 0)).toHaveLength(4);
  });
});

describe('series', () => {
  it('folds a chain of numbered scopes, and numbered ops side by side', async () => {
    const layers = times(6, (at) => block(`layer${at}`, at > 0 ? `layer${at - 1}/out` : 'x'));
    const heads = times(5, (at) => `Mean${at > 0 ? `_${at}` : ''} = Mean(layer5/out)`);
    const outline = outlineOf(await buildGraph('x = _Arg()', ...layers, ...heads));
    expect(connectionTexts(outline)).toEqual(['layer[0–5] > Mean_[0–4]', 'x > layer[0–5]']);
    expect(keysAbove(outline.tree, 3)).toEqual(['//layer[0–5]', 'layer1']);
  });

  it('leaves siblings that alternate with others', async () => {
    const nodes = times(6, (at) => [
      `conv_${at} = Conv2D(${at > 0 ? `relu_${at - 1}` : ''})`,
      `relu_${at} = Relu(conv_${at})`,
    ]);
    expect(childLabels(outlineOf(await buildGraph(...nodes)))).toHaveLength(12);
  });

  it('splits thousands of children into parts that follow the flow', async () => {
    const outline = outlineOf(
      await buildGraph(...times(3000, (at) => `n${at} = Neg(${at > 0 ? `n${at - 1}` : ''})`).reverse()),
    );
    expect(childLabels(outline)).toHaveLength(30);
    expect(connectionTexts(outline)).toHaveLength(29);
    expect(connectionTexts(outline)).toContain('n0 … n99 > n100 … n199');
  });
});

describe('what is shown', () => {
  const cluttered = () =>
    buildGraph(
      '_SOURCE = NoOp()',
      'w = VarHandleOp(^_SOURCE)',
      'get = ReadVariableOp(w)',
      'two = Const()',
      'x = Placeholder()',
      'rate = RandomUniform()',
      ...times(20, (at) => `u${at}x = Mul(x, rate, get, two)`),
    );
  const others = (outline) => childLabels(outline).filter((label) => !label.startsWith('u'));

  it('sets clutter aside, but never an input, and brings each kind back', async () => {
    const graph = await cluttered();
    expect(others(outlineOf(graph))).toEqual(['x']);
    expect(others(outlineOf(graph, { broughtBack: ['terminals', 'variables'] }))).toEqual(['_SOURCE', 'get', 'w', 'x']);
    expect(others(outlineOf(graph, { broughtBack: ['hubs'] }))).toEqual(['rate', 'two', 'x']);
    expect(others(outlineOf(graph, { keep: 3 }))).toEqual(['two', 'x']);
  });

  it('sets aside the variables that a tf.function captures, but not its iterator', async () => {
    const graph = await buildGraph(
      'dense_readvariableop_resource = _Arg()',
      'iteratorgetnext_resource = _Arg()',
      'get = ReadVariableOp(dense_readvariableop_resource)',
      'y = Mul(iteratorgetnext_resource, get)',
    );
    expect(connectionTexts(outlineOf(graph))).toEqual(['iteratorgetnext_resource > y']);
  });

  it('hangs a node whose inputs are all set aside from the last node that they wait for', async () => {
    const graph = await buildGraph('a = A()', 'b = A(a)', 'k = Const(^a, ^b)', 'loose = Neg(k)', 'held = Mul(a, k)');
    expect(connectionTexts(outlineOf(graph))).toEqual(['a > b', 'a > held', 'b > loose']);
  });

  it('shows a graph that is all clutter', async () => {
    expect(childLabels(outlineOf(await buildGraph('a = Const()', 'b = Const()')))).toEqual(['a', 'b']);
  });

  it('joins the nodes that a filter leaves, through those that it hides', async () => {
    const graph = await buildGraph('a = Conv2D()', 'b = Relu(a)', 'c = Relu(b)', 'd = Conv2D(c)', 'e = Conv2D(d)');
    const outline = outlineOf(graph, { passes: Uint8Array.of(1, 0, 0, 1, 1), bridge: true });
    expect(connectionTexts(outline)).toEqual(['a > d', 'd > e']);
    expect([...outline.links.kind]).toEqual([LinkKind.Data, LinkKind.Indirect]);
  });

  it('finds neighbours, upstream and downstream', async () => {
    const graph = await buildGraph(
      'k = Const()',
      'a = A()',
      'b = A(a)',
      'c = A(b, k)',
      'd = A(c)',
      'e = A(d)',
      'far = A(k)',
    );
    const names = (way, depth) =>
      namesOf(
        graph,
        [...reachable(graph, 3, way, depth).entries()].filter(([, reached]) => reached).map(([node]) => node),
      );
    expect(names('both', 1)).toEqual(['k', 'b', 'c', 'd']);
    expect(names('both', 2)).toEqual(['k', 'a', 'b', 'c', 'd', 'e']);
    expect(names('upstream', Infinity)).toEqual(['k', 'a', 'b', 'c']);
    expect(names('downstream', Infinity)).toEqual(['c', 'd', 'e']);
  });
});
