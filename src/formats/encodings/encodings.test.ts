import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { fromBinary, toJsonString } from '@bufbuild/protobuf';
import { toText } from '@bufbuild/protobuf/txtpb';
import { describe, expect, test } from 'vitest';
import { fixturePath } from '../../../test/files.ts';
import { defaultRun, inputFile, openContent, refusalOf } from '../../../test/open.ts';
import { CancelledError } from '../../model/errors.ts';
import { GraphDefSchema } from '../../proto/gen/graph_pb.ts';
import { RunMetadataSchema } from '../../proto/gen/run_metadata_pb.ts';
import { openFiles } from '../open.ts';

const binary = new Uint8Array(readFileSync(fixturePath('cluster_towers.run_metadata.pb')));
const message = fromBinary(RunMetadataSchema, binary);
message.stepStats!.devStats[0].nodeStats[0].nodeName = '层/слой/🙂';
const text = toText(RunMetadataSchema, message);
const json = toJsonString(RunMetadataSchema, message, { prettySpaces: 2 });
const windows = (content) => `\ufeff${content.replaceAll('\n', '\r\n')}`;

async function open(content) {
  const run = await defaultRun(await openContent(content));
  const [{ schema, source }] = run.messages;
  const decoded: any = fromBinary(schema!, await source.read(0, source.size));
  return { run, decoded, warnings: [...run.profile.warnings, ...run.warnings] };
}

test.each([
  ['text', text],
  ['text on one line', text.replaceAll(/\n */g, ' ')],
  ['text from Windows', windows(text)],
  ['text after a DebugString marker', `goo.gle/debugstr  ${text}`],
  ['text with comments', `# a { comment\n${text.replaceAll('{\n', '{ # it\'s "one" }\n')}`],
  ['gzipped text', gzipSync(text)],
  ['JSON', json],
  ['JSON with proto names', toJsonString(RunMetadataSchema, message, { useProtoFieldName: true })],
  ['JSON from Windows', windows(json)],
  ['JSON in a JSON string', JSON.stringify(json)],
  ['gzipped JSON in a JSON string from Windows', gzipSync(windows(`${JSON.stringify(json)}\n`))],
])('%s gives the same message as binary', async (_name, content) => {
  const { run, decoded, warnings } = await open(content);
  expect(decoded).toEqual(message);
  expect(run.trace!.recordCount).toBe(81);
  expect(warnings).toEqual([]);
});

test('reads the rarer spellings of text format', async () => {
  const { decoded } = await open(
    `node: < name: 'a' "b"; op: "Const", attr { key: "k" value { list { i: [1, - 2] } } } >;\n` +
      'node: [{ name: "c" op: "NoOp" }, { name: "d" op: "NoOp" }] version: 7',
  );
  expect(decoded.node.map(({ name }) => name)).toEqual(['ab', 'c', 'd']);
  expect(decoded.node[0].attr.k.value.value.i).toEqual([1n, -2n]);
  expect(decoded.version).toBe(7);
});

test.each([
  ['text', 'node { name: "a" op: "Const" attr { key: "k" value { list { f: 3.4028235e+38 f: -inf } } } }'],
  ['JSON', '{"node": [{"name": "a", "op": "Const", "attr": {"k": {"list": {"f": [3.4028235e+38, "-Infinity"]}}}}]}'],
])('%s takes the largest float as Python prints it', async (_name, content) => {
  const { decoded } = await open(content);
  expect(decoded.node[0].attr.k.value.value.f).toEqual([Math.fround(3.4028235e38), -Infinity]);
});

describe('what a newer TensorFlow writes', () => {
  const known = { name: 'a', op: 'Cast', attr: { N: { value: { case: 'i', value: 2n } } } };

  test('is skipped in text, and named with its line', async () => {
    const { decoded, warnings } = await open(
      'node {\n name: "a"\n novelty { x: 1 }\n op: "Cast"\n attr { key: "T" value {\n type: DT_FLOAT3 } }\n' +
        ' attr { key: "N" value { i: 2 } }\n}\n99: 5\n',
    );
    expect(decoded.node).toMatchObject([known]);
    expect(warnings).toEqual([expect.stringContaining('"novelty" on line 3, "type" on line 6, "99" on line 9')]);
  });

  test('is skipped in JSON', async () => {
    const attr = { T: { type: 'DT_FLOAT3' }, N: { i: '2' } };
    const { decoded } = await open(JSON.stringify({ novelty: [1], node: [{ name: 'a', x: {}, op: 'Cast', attr }] }));
    expect(decoded.node).toMatchObject([known]);
  });

  test('is skipped in binary', async () => {
    const { run } = await open(Buffer.concat([Buffer.from([0xf8, 0x07, 1, 0xfa, 0x07, 1, 0xff]), binary]));
    expect(run.trace!.recordCount).toBe(81);
  });
});

test.each([
  ['node {\n name: "a"\n op: "A"\n attr { key: "k" value {\n  i: "two" } }\n}', /"i" on line 5 .*expected an integer/],
  ['node { name: "a" op: "A" }\n}\nnode { name: "b" op: "B" }', /on line 2/],
  ['node {\n name: "a\n op: "A"\n}\nnode { name: "b" op: "B" }', /"name" on line 2/],
  ['{"node": [\n{"name": "a", "op": "A"},\n{"op": "B",\n"name": 5}]}', /"name" on line 4 .*NodeDef\.name/],
  ['{"node": [{"name": "a", "op": "A"}]}\n{"node": []}', /line 2 .*more follows/],
])('names the field and line of a fault: %j', async (content, expected) => {
  expect((await refusalOf(content)).message).toMatch(expected);
});

test.each([
  ['text', text, 'node_name:'],
  ['JSON', json, '"nodeName"'],
  ['JSON in a string', JSON.stringify(json), 'nodeName'],
])('%s cut inside its 21st record shows 20', async (_name, content, marker) => {
  const cutAt = content.split(marker).slice(0, 21).join(marker).length;
  for (const extra of [0, 5, 14, 40]) {
    const { run, warnings } = await open(content.slice(0, cutAt + extra));
    expect(run.trace!.recordCount).toBe(20);
    expect(warnings).toEqual([expect.stringContaining('cut short')]);
  }
});

test.each([
  `node { name: "a" op: "A" ${'attr { key: "f" value { func { '.repeat(40)}${'}}}'.repeat(40)} }`,
  `{"node": [{"name": "a", "op": "A", ${'"attr": {"f": {"func": {'.repeat(40)}${'}}}'.repeat(40)}}]}`,
])('refuses nesting past the limit', async (content) => {
  expect((await refusalOf(content)).message).toMatch(/more than 100 deep/);
});

test('a long conversion reports progress, and can be cancelled', async () => {
  const node = toText(GraphDefSchema, message.partitionGraphs[0]).split('\nlibrary')[0].split('\nversions')[0];
  const fractions: number[] = [];
  const onProgress = (activity, fraction) => {
    if (activity.startsWith('Converting') && fractions.push(fraction) === 2) throw new CancelledError();
  };
  const content = `${node}\n`.repeat(Math.ceil(3e6 / node.length));
  await expect(openFiles([inputFile(content)], { onProgress })).rejects.toBeInstanceOf(CancelledError);
  expect(fractions).toEqual([0, expect.closeTo(0.35, 1)]);
});
