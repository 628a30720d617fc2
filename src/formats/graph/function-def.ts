import type { Graph } from '../../model/graph.ts';
import { dtypeName, formatShape } from '../../model/tensors.ts';
import { FunctionDefSchema, type FunctionDef } from '../../proto/gen/graph_pb.ts';
import type { OpDef } from '../../proto/gen/op_def_pb.ts';
import { QUIET } from '../read-context.ts';
import { scanFields } from '../wire/fields.ts';
import { decodePart } from './decode.ts';
import { FUNCTION_NODE, type Library, type LibraryFunction } from './library.ts';
import { linkNodes } from './link-nodes.ts';
import { numberNamedOutputs } from './named-outputs.ts';
import { NodeTable } from './node-table.ts';

export async function readDefinition({ source, span }: LibraryFunction): Promise<FunctionDef> {
  return decodePart(FunctionDefSchema, await source.read(span.start, span.end));
}

/** A function's body, between `_Arg` nodes for its arguments and `_Retval` nodes for its results. */
export async function readFunction(
  entry: LibraryFunction,
  library: Library,
  opDefs: ReadonlyMap<string, OpDef>,
): Promise<Graph> {
  const { signature, argAttr, ret } = await readInterface(entry);
  const table = new NodeTable(true);
  table.begin(entry.source, 0);
  signature?.inputArg.forEach((argument, index) => {
    const shapes = argAttr[index]?.attr._output_shapes?.value;
    const shape = formatShape(shapes?.case === 'list' ? shapes.value.shape[0] : undefined);
    table.addTerminal(argument.name, '_Arg', [], { dtype: dtypeName(argument.type), shape });
  });
  await scanFields(entry.source, entry.span, QUIET, (cursor, tag, end, offset) => {
    if (tag === FUNCTION_NODE) table.scanNode(cursor, end, offset);
  });
  for (const { name } of signature?.outputArg ?? []) {
    // TensorFlow's own suffix: a result often has the name of a node.
    table.addTerminal(`${name}_RetVal`, '_Retval', Object.hasOwn(ret, name) ? [ret[name]] : []);
  }
  const warnings = await numberNamedOutputs(table, async (op) => {
    const callee = library.get(op);
    return callee ? (await readInterface(callee)).signature : opDefs.get(op);
  });
  const graph = await linkNodes(table, 1, library);
  return { ...graph, warnings: [...graph.warnings, ...warnings] };
}

/** The definition without its nodes, which are too many to decode. */
async function readInterface({ source, span }: LibraryFunction): Promise<FunctionDef> {
  const kept: number[] = [];
  await scanFields(source, span, QUIET, ({ bytes, base }, tag, end, offset) => {
    if (tag !== FUNCTION_NODE) for (let at = offset - base; at < end; at++) kept.push(bytes[at]);
  });
  return decodePart(FunctionDefSchema, Uint8Array.from(kept));
}
