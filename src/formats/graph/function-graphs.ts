import type { ReadContext } from '../read-context.ts';
import { tagOf, WireType } from '../wire/cursor.ts';
import { listFields } from '../wire/fields.ts';
import { outlineGraphDefs, type GraphDefOutline } from './graph-def.ts';
import type { Located } from './located.ts';

/** The first has the names that the user gave. */
const STAGES = [
  { key: 'built', title: 'as built', tag: tagOf(2, WireType.Bytes), repeated: false },
  { key: 'optimised', title: 'optimised', tag: tagOf(3, WireType.Bytes), repeated: false },
  { key: 'partitions', title: 'as run', tag: tagOf(1, WireType.Bytes), repeated: true },
];

export interface TracedGraph {
  key: string;
  title: string;
  outline: GraphDefOutline;
}

/** The graphs in RunMetadata.function_graphs. The largest function comes first: the rest are often single eager ops. */
export async function outlineFunctionGraphs(messages: Located[], context: ReadContext): Promise<TracedGraph[]> {
  const functions: TracedGraph[][] = [];
  for (const [index, { source, span }] of messages.entries()) {
    const fields = await listFields(source, span);
    const name = messages.length === 1 ? 'Function' : `Function ${index + 1}`;
    const graphs: TracedGraph[] = [];
    for (const { key, title, tag, repeated } of STAGES) {
      const pieces = fields.filter((field) => field.tag === tag).map((field) => ({ source, span: field }));
      const outline = await outlineGraphDefs(repeated ? pieces.map((piece) => [piece]) : [pieces], context);
      graphs.push({ key: `traced:${index}:${key}`, title: `${name}, ${title}`, outline });
    }
    functions.push(graphs);
  }
  const size = (graphs: TracedGraph[]): number => Math.max(...graphs.map(({ outline }) => outline.nodeCount));
  return functions.sort((a, b) => size(b) - size(a)).flat();
}
