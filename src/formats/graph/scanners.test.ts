import { fromBinary } from '@bufbuild/protobuf';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { edgeTexts, firstGraph, located, namesOf } from '../../../test/graphs.ts';
import { encode, shuffleWire } from '../../../test/wire.ts';
import { dtypeName, formatShape } from '../../model/tensors.ts';
import { CostGraphDefSchema } from '../../proto/gen/cost_graph_pb.ts';
import { GraphDefSchema } from '../../proto/gen/graph_pb.ts';

const suffix = fc.string({ unit: fc.constantFrom('a', '/', '_', '7', 'é', '𝛂'), maxLength: 6 });
const int64 = fc.oneof(fc.constant(0n), fc.bigInt(-5n, 2n ** 52n));
const shape = fc.record({
  dim: fc.array(fc.record({ size: fc.bigInt(-1n, 2n ** 33n) }), { maxLength: 3 }),
  unknownRank: fc.boolean(),
});
const texts = (graph, ids) => Array.from<number, string>(ids, (id) => graph.strings.get(id));

const costNode = fc.record({
  name: suffix,
  device: suffix,
  inputInfo: fc.array(fc.record({ precedingNode: fc.nat(9), precedingPort: fc.nat(300) }), { maxLength: 3 }),
  controlInput: fc.array(fc.nat(9), { maxLength: 3 }),
  outputInfo: fc.array(
    fc.record({
      size: int64,
      aliasInputPort: fc.bigInt(-1n, 3n),
      dtype: fc.nat(30),
      shape: fc.option(shape, { nil: undefined }),
    }),
    { maxLength: 3 },
  ),
  ...Object.fromEntries(
    ['temporaryMemorySize', 'persistentMemorySize', 'hostTempMemorySize', 'deviceTempMemorySize']
      .concat('devicePersistentMemorySize', 'computeCost', 'computeTime', 'memoryTime')
      .map((name) => [name, int64]),
  ),
  isFinal: fc.boolean(),
  inaccurate: fc.boolean(),
});

it('scans a CostGraphDef as the library decodes it', async () => {
  const aggregated = fc.array(fc.record({ cost: fc.float({ noNaN: true }), dimension: suffix }), { maxLength: 2 });
  const nodes = fc.array(costNode, { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(nodes, aggregated, fc.nat(), async (fields, cost, seed) => {
    const node = fields.map((one, index) => ({ ...one, name: `n${index}/${one.name}`, id: 8 - index }));
    const bytes = shuffleWire(CostGraphDefSchema, encode(CostGraphDefSchema, { node, cost }), seed);
    const decoded = fromBinary(CostGraphDefSchema, bytes);
    const graph = await firstGraph({ costGraph: [located(bytes)] });
    const column = (pick) => decoded.node.map((one) => Number(pick(one)));

    expect(namesOf(graph, graph.name.keys())).toEqual(decoded.node.map(({ name }) => name));
    expect(texts(graph, graph.device)).toEqual(decoded.node.map(({ device }) => device));
    expect(Object.fromEntries(Object.entries(graph.costs!).map(([name, values]) => [name, [...values]]))).toEqual({
      id: column((one) => one.id),
      computeCostUs: column((one) => one.computeCost),
      computeTimeUs: column((one) => one.computeTime),
      memoryTimeUs: column((one) => one.memoryTime),
      temporaryBytes: column((one) => one.temporaryMemorySize || one.hostTempMemorySize + one.deviceTempMemorySize),
      persistentBytes: column((one) => one.persistentMemorySize || one.devicePersistentMemorySize),
      inaccurate: column((one) => one.inaccurate),
      isFinal: column((one) => one.isFinal),
      aggregated: decoded.cost.map(({ cost, dimension }) => ({ cost, dimension })),
    });

    const outputs = decoded.node.flatMap((one) =>
      one.outputInfo.map((output) => ({ ...output, inputs: one.inputInfo.length })),
    );
    expect(column((one) => one.outputInfo.length)).toEqual(
      node.map((_, at) => graph.outputs.start[at + 1] - graph.outputs.start[at]),
    );
    expect([...graph.outputs.bytes]).toEqual(outputs.map(({ size }) => Math.max(Number(size), -1)));
    expect(texts(graph, graph.outputs.dtype)).toEqual(outputs.map(({ dtype }) => dtypeName(dtype)));
    expect(texts(graph, graph.outputs.shape)).toEqual(outputs.map(({ shape }) => formatShape(shape)));
    expect([...graph.outputs.aliasPort]).toEqual(
      outputs.map((one) => (one.aliasInputPort < one.inputs ? Number(one.aliasInputPort) : -1)),
    );

    const nameOf = (id) => decoded.node.find((one) => one.id === id)?.name;
    const listed = decoded.node.flatMap(({ name, inputInfo, controlInput }) => [
      ...inputInfo.map((input, port) => `${nameOf(input.precedingNode)}:${input.precedingPort} -> ${name}:${port}`),
      ...controlInput.map((id) => `${nameOf(id)} -> ${name}`),
    ]);
    const resolved = listed.filter((text) => !text.startsWith('undefined'));
    expect(edgeTexts(graph).sort()).toEqual(resolved.sort());
    expect(graph.dangling.data + graph.dangling.control).toBe(listed.length - resolved.length);
  });
  await fc.assert(property, { numRuns: 60 });
});

it('scans a GraphDef as the library decodes it', async () => {
  const input = fc.record({ from: fc.nat(7), port: fc.constantFrom(null, 0, 1, 12, -1) });
  const shapes = fc.array(shape, { maxLength: 2 });
  const nodes = fc.array(
    fc.record({
      suffix,
      op: suffix,
      device: suffix,
      inputs: fc.array(input, { maxLength: 4 }),
      shapes,
      calls: fc.nat(2),
    }),
    {
      minLength: 1,
      maxLength: 8,
    },
  );
  const property = fc.asyncProperty(nodes, fc.nat(), async (fields, seed) => {
    const nameOf = (index) => `n${index % fields.length}/${fields[index % fields.length].suffix}`;
    const spell = ({ from, port }) =>
      port === -1 ? `^${nameOf(from)}` : nameOf(from) + (port === null ? '' : `:${port}`);
    const callee = [
      { case: 'i', value: 3n },
      { case: 'func', value: { name: 'f' } },
      { case: 'list', value: { func: [{ name: 'f' }] } },
    ];
    const node = fields.map(({ op, device, inputs, shapes, calls }, index) => ({
      name: nameOf(index),
      op,
      device,
      input: inputs.map(spell),
      attr: { _output_shapes: { value: { case: 'list', value: { shape: shapes } } }, f: { value: callee[calls] } },
    }));
    const library = { function: [{ signature: { name: 'f' } }] };
    const bytes = shuffleWire(GraphDefSchema, encode(GraphDefSchema, { node, library }), seed);
    const decoded = fromBinary(GraphDefSchema, bytes, { readUnknownFields: false }).node;
    const graph = await firstGraph({ graphDef: [located(bytes)] });

    for (const column of ['name', 'op', 'device'])
      expect(texts(graph, graph[column])).toEqual(decoded.map((one) => one[column]));
    expect(texts(graph, graph.outputs.shape)).toEqual(
      decoded.flatMap(({ attr }: any) => attr._output_shapes.value.value.shape.map(formatShape)),
    );
    expect([...graph.calls.keys()]).toEqual(fields.flatMap(({ calls }, index) => (calls ? [index] : [])));
    expect(await Promise.all(decoded.map((_, index) => graph.nodeDef(index)))).toEqual(decoded);
    expect(edgeTexts(graph)).toEqual(
      fields.flatMap(({ inputs }, to) => {
        let position = 0;
        return inputs.map(({ from, port }) =>
          port === -1
            ? `${nameOf(from)} -> ${nameOf(to)}`
            : `${nameOf(from)}:${port ?? 0} -> ${nameOf(to)}:${position++}`,
        );
      }),
    );
  });
  await fc.assert(property, { numRuns: 60 });
});
