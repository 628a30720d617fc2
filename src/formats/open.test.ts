import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { toBinary } from '@bufbuild/protobuf';
import { fromText } from '@bufbuild/protobuf/txtpb';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { eventsFile } from '../../test/events-file.ts';
import { examplePath, fixturePath } from '../../test/files.ts';
import { defaultRun, inputFile, openContent, refusalOf } from '../../test/open.ts';
import { MESSAGE_KINDS } from './messages/kinds.ts';
import { openFiles, screenFiles } from './open.ts';

const mlp = readFileSync(fixturePath('mlp.run_metadata.pb'));
const binaryOf = (name, text) => {
  const { schema } = MESSAGE_KINDS.find((kind) => kind.schema.name === name)!;
  return toBinary(schema, fromText(schema, text));
};
const RECORD = 'node_name: "a" all_start_micros: 1700000000000000 all_end_rel_micros: 5';
const GRAPH = 'node { name: "a" op: "Const" } node { name: "b" op: "Neg" input: "a" }';

describe('recognition', () => {
  test.each([
    ['RunMetadata', `step_stats { dev_stats { device: "/cpu:0" node_stats { ${RECORD} } } }`],
    ['RunMetadata', 'cost_graph { node { name: "_SOURCE" } node { name: "a" id: 1 compute_cost: 4 } }'],
    ['RunMetadata', `partition_graphs { ${GRAPH} }`],
    ['StepStats', `dev_stats { device: "/cpu:0" node_stats { ${RECORD} } }`],
    ['NodeExecStats', RECORD],
    ['NodeOutput', 'tensor_description { dtype: DT_FLOAT shape { dim { size: 3 } } }'],
    ['NodeOutput', 'slot: 1 tensor_description { allocation_description { requested_bytes: 12 } }'],
    ['CostGraphDef', 'node { name: "a" device: "/cpu:0" id: 1 }'],
    ['GraphDef', 'node { name: "a" op: "Const" }'],
    ['GraphDef', 'library { function { signature { name: "f" } node_def { name: "a" op: "Neg" input: "x" } } }'],
    ['MetaGraphDef', `meta_info_def { tags: "serve" } graph_def { ${GRAPH} }`],
    ['SavedModel', `saved_model_schema_version: 1 meta_graphs { graph_def { ${GRAPH} } }`],
    ['ModelProto', 'nodes { key: 1 value { id: 1 name: "Map" } } output: 1'],
    ['OpList', 'op { name: "Neg" input_arg { name: "x" type_attr: "T" } attr { name: "T" type: "type" } }'],
    ['ApiDefs', 'op { graph_op_name: "Neg" endpoint { name: "neg" } in_arg { name: "x" } arg_order: "x" }'],
  ])('tells a small %s in binary and in text: %s', async (name, text) => {
    for (const content of [binaryOf(name, text), text]) {
      expect((await openContent(content)).type.split('.').at(-1)).toBe(name);
    }
  });

  test.each([
    '{"version": 1, "traceEvents": [EVENT]}',
    `{"about": "${'long '.repeat(20_000)}", "traceEvents": [EVENT]}`,
    '\ufeff\r\n[EVENT',
  ])('tells Chrome JSON whatever comes before its events: %#', async (text) => {
    const profile = await openContent(text.replace('EVENT', '{"ph": "X", "name": "a", "ts": 1, "dur": 1}'));
    expect(profile.type).toBe('chrome_trace');
  });

  test('a lone record is a trace of one event', async () => {
    const { trace } = await defaultRun(await openContent(binaryOf('NodeExecStats', RECORD)));
    expect([trace!.eventCount, trace!.spanNs]).toEqual([1, 5000]);
  });

  test('a SavedModel opens on the graph that serves', async () => {
    const metaGraph = (tag) => `meta_graphs { meta_info_def { tags: "${tag}" } graph_def { ${GRAPH} } }`;
    const profile = await openContent(binaryOf('SavedModel', metaGraph('train') + metaGraph('serve')));
    expect(profile.recordings.map(({ key }) => key)).toEqual(['train', 'serve']);
    expect(profile.defaultRecording).toBe('serve');
  });

  test.each(['node { name: "a" }', binaryOf('GraphDef', 'node { name: "a" } node { name: "b" }')])(
    'asks about a file that fits several, and takes the answer in any spelling',
    async (content) => {
      const { candidates } = await refusalOf(content);
      expect(candidates).toEqual(expect.arrayContaining(['tensorflow.CostGraphDef', 'tensorflow.GraphDef']));
      for (const type of ['tensorflow.GraphDef', 'graphdef', 'graph_def']) {
        const { profiles } = await openFiles([inputFile(content), inputFile(mlp)], { type });
        expect(profiles.map((profile) => profile.type)).toEqual(['tensorflow.GraphDef', 'tensorflow.RunMetadata']);
      }
    },
  );

  test('refuses a type that does not exist, or that the file is not', async () => {
    await expect(openFiles([inputFile(mlp)], { type: 'Def' })).rejects.toThrow(/no type "Def".*GraphDef/);
    expect((await refusalOf(mlp, 'file', 'XSpace')).message).toMatch(/type is tensorflow.RunMetadata/);
  });

  test('takes no noise for a profile', async () => {
    const noise = fc.array(fc.noBias(fc.nat(255)), { minLength: 64, maxLength: 3000, size: 'max' });
    await fc.assert(
      fc.asyncProperty(noise, async (bytes) => {
        expect((await refusalOf(Uint8Array.from(bytes))).candidates).toBeUndefined();
      }),
    );
  });
});

describe('bad input', () => {
  const bytes = (text) => Buffer.from(text, 'latin1');

  test("a SavedModel's fingerprint points to the model", async () => {
    const { message } = await refusalOf(
      bytes('\x08\x91\x07\x10\x92\x07\x18\x93\x07\x20\x94\x07\x28\x95\x07\x32\0'),
      'fingerprint.pb',
    );
    expect(message).toMatch(/saved_model.pb beside it/);
  });

  test.each([
    ['', /empty/],
    ['\r\n', /empty/],
    [gzipSync(''), /empty/],
    [bytes('\x89PNG\r\n\x1a\n\0\0'), /picture/],
    [bytes('\xff\xd8\xff\xe0'), /picture/],
    [bytes('PK\x03\x04\x14\0'), /zip archive/],
    [gzipSync(bytes(`${'logs/'.padEnd(257, '\0')}ustar\0`)), /tar archive/],
    [bytes('\x89HDF\r\n\x1a\n'), /checkpoint/],
    [bytes('\0\0\x06\x08\x01\x1a\x02\x08\x01'), /checkpoint/],
    ['NVIDIA Tegra Profiler Report 2024@', /Nsight Systems/],
    [bytes('SQLite format 3\0\x10\0'), /SQLite/],
    [bytes('\x80\x04\x95\x24\0\0\0\0\0\0\0}'), /pickle/],
    ['[]\n', /holds no events/],
    ['model_checkpoint_path: "model.ckpt-5"\n', /checkpoints/],
    ['version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n', /Git LFS pointer/],
    ['\n\n\n<!DOCTYPE html>\n<html>', /HTML page/],
    [Buffer.from('\ufeffnode { name: "a" }', 'utf16le'), /UTF-16/],
    [Buffer.from('node { name: "a" }', 'utf16le'), /UTF-16/],
    [Buffer.from('node { name: "a" }', 'utf16le').swap16(), /UTF-16/],
    [String.raw`b'\n\x05\n\x03abc'`, /printed form/],
    ['{"name": "a package", "version": "1.0.0", "scripts": {}}', /neither a TensorFlow message nor a Chrome trace/],
    ['hi', /text, but neither/],
    [' '.repeat(5000), /empty/],
    ['Dear colleague,\nhere is the profile.', /text, but neither/],
    [bytes('\x1f\x8b\x08'), /gzip file that is damaged or cut short/],
    ['dev_stats { device: "/cpu:0" }', /StepStats, but it holds no events/],
    [mlp.subarray(0, 90), /cut short/],
    [bytes('\x0a\xff\xff\xff\x7f\x0a\x05'), /claims to hold 256 MiB, but it has 7 B/],
    [Buffer.concat([bytes('\x0a\xff\xff\xff\xff\xff\x01'), mlp.subarray(3)]), /limit .* is 2 GiB/],
  ])('is named for what it is: %#', async (content, expected) => {
    expect((await refusalOf(content)).message).toMatch(expected);
  });

  test('a message over the limit is refused from its head', async () => {
    const source = { size: 3 * 2 ** 30, read: async (start, end) => mlp.subarray(start, end) };
    expect((await openFiles([{ name: 'file', source }])).failures[0].message).toMatch(/2 GiB, which is the limit/);
  });

  test('a file cut short warns once', async () => {
    const run = await defaultRun(await openContent(mlp.subarray(0, 5000)));
    expect(run.trace!.recordCount).toBeGreaterThan(10);
    expect(run.warnings).toEqual([expect.stringContaining('cut short')]);
  });

  test('does not stop the other files', async () => {
    const { profiles, failures } = await openFiles([inputFile('', 'bad'), inputFile(mlp, 'good')]);
    expect([profiles.map(({ name }) => name), failures.map(({ fileName }) => fileName)]).toEqual([['good'], ['bad']]);
  });
});

describe('a folder', () => {
  const stub = inputFile(eventsFile(), 'logs/events.out.tfevents.1.host.profile-empty');

  test('gives its profiles first, and reads only the head of anything else', async () => {
    let readBytes = 0;
    const read = async (start, end) => {
      readBytes += end - start;
      return new Uint8Array(end - start).fill(0x3f).fill(0, 0, 2);
    };
    const { profiles, failures } = await openFiles([
      stub,
      inputFile('node { name: "a" op: "NoOp" }'.repeat(4), 'logs/graph.pbtxt'),
      { name: 'logs/variables.data-00000-of-00001', source: { size: 50 * 2 ** 30, read } },
      inputFile(Buffer.from([8, 1]), 'logs/fingerprint.pb'),
      inputFile(gzipSync('[{"ph": "X", "name": "a", "ts": 1, "dur": 1}]'), 'logs/plugins/host.trace.json.gz'),
      inputFile(readFileSync(examplePath('cnn.xplane.pb')), 'logs/plugins/host.xplane.pb'),
    ]);
    expect(profiles.map(({ name }) => name)).toEqual(['logs/plugins/host.xplane.pb', 'logs/graph.pbtxt']);
    expect(failures).toEqual([]);
    expect(readBytes).toBeLessThan(100_000);
  });

  test('can be screened by heads alone', async () => {
    const files = [
      inputFile(gzipSync('a,b'), 'logs/data.gz'),
      inputFile(gzipSync(mlp), 'logs/step'),
      inputFile('', 'x'),
    ];
    expect(await screenFiles(files)).toMatchObject({ usable: [files[1]], failures: [{ fileName: 'x' }] });
  });

  test('with no profile says so once', async () => {
    const others = [inputFile('notes', 'logs/a.txt'), inputFile('', 'logs/b/c')];
    expect((await openFiles(others)).failures).toEqual([
      { fileName: 'logs', message: expect.stringContaining('None of its 2 files') },
    ]);
    expect((await openFiles([...others, stub])).failures).toEqual([
      { fileName: stub.name, message: expect.stringContaining('profile-empty') },
    ]);
  });
});
