import { toBinary } from '@bufbuild/protobuf';
import { fromText } from '@bufbuild/protobuf/txtpb';
import { expect, test } from 'vitest';
import { defaultRun, openContent, refusalOf } from '../../../test/open.ts';
import { GraphDefSchema } from '../../proto/gen/graph_pb.ts';

const tensor = (content) => `tensor { dtype: DT_FLOAT ${content} }`;
const graph = (long) => `node {
  name: "w" op: "Const"
  attr { key: "value" value { ${tensor(`tensor_content: "${long}"`)} } }
  attr { key: "more" value { list { ${['tensor_content: "0"', '', `tensor_content: 'a' "b";`].map(tensor).join(' ')} } } }
}`;

test.each([String.raw`\377a\\\0011\"é\x7f\n`, String.raw`\\`, 'plain'])(
  'weights of %s, read in slices, are what the library reads whole',
  async (pattern) => {
    const text = graph(pattern.repeat(200_000 / pattern.length));
    const [{ source }] = (await defaultRun(await openContent(text))).messages;
    const expected = toBinary(GraphDefSchema, fromText(GraphDefSchema, text));
    expect(Buffer.compare(await source.read(0, source.size), expected)).toBe(0);
  },
);

test('a fault in long weights is named with its line', async () => {
  const { message } = await refusalOf(graph(String.raw`${'a'.repeat(100_000)}\q`));
  expect(message).toMatch(/"tensor_content" on line 3/);
});
