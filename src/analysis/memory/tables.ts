import { indexes } from '../../model/columns.ts';
import { searchMatcher } from '../../model/search.ts';
import type { StringId } from '../../model/strings.ts';
import type { LiveKey, TensorKey } from '../../model/table-keys.ts';
import type { TimeRange, Trace } from '../../model/trace.ts';
import { matchingLabels } from '../matching-labels.ts';
import { scopeTree } from '../scope-tree.ts';
import { ALL_TIME, overlaps } from '../window.ts';
import type { AllocatorMemory, TraceMemory } from './allocators.ts';
import { producerOf } from './live.ts';

/**
 * `new`: it has a buffer of its own. `shared`: it reuses another tensor's. `untraced`: the allocator's records are
 * known and none is for it, so no traced op allocated it: a variable, a constant, a feed or a received tensor.
 */
export type Storage = 'new' | 'shared' | 'untraced' | 'unknown';

interface TensorFacts {
  /** `node:slot`; the node alone for a buffer that is no output. */
  tensor: string;
  op: string;
  dtype: string;
  shape: string;
  bytes: number;
  /** Granted beyond what was asked for; NaN when unknown. */
  paddingBytes: number;
  startNs: number;
}
/** `lifetimeNs` is Infinity for a buffer that was not freed within the trace. */
export type LiveRow = TensorFacts & { lifetimeNs: number };
export type TensorRow = TensorFacts & { allocator: string; storage: Storage; sharedWith: string };

export interface MemoryTable<Row> {
  rowCount: number;
  columns: { [Key in keyof Row]: (row: number) => Row[Key] };
  /** The event that made the row's tensor or buffer, or -1. */
  eventOf(row: number): number;
  nodeOf(row: number): StringId;
}

function nodeFilter(trace: Trace, search: string): (event: number, node: StringId) => boolean {
  const matching = matchingLabels(trace, search);
  const matches = searchMatcher(search);
  if (!matching || !matches) return () => true;
  return (event, node) => (event >= 0 && matching[trace.label[event]] === 1) || matches(trace.strings.get(node));
}

function outputColumns(
  trace: Trace,
  { outputs }: TraceMemory,
  outputOf: (row: number) => number,
  eventOf: (row: number) => number,
): Pick<MemoryTable<TensorFacts>['columns'], 'op' | 'dtype' | 'shape'> {
  const { strings, labels } = trace;
  const text = (column: Uint32Array) => (row: number) => (outputOf(row) < 0 ? '' : strings.get(column[outputOf(row)]));
  return {
    op: (row) =>
      eventOf(row) >= 0 && labels.isOp[trace.label[eventOf(row)]]
        ? strings.get(labels.op[trace.label[eventOf(row)]])
        : '',
    dtype: text(outputs.dtype),
    shape: text(outputs.shape),
  };
}

function tensorName(trace: Trace, { outputs }: TraceMemory, output: number): string {
  const node = trace.strings.get(outputs.node[output]);
  return outputs.slot[output] < 0 ? node : `${node}:${outputs.slot[output]}`;
}

/** The live buffers that match the search and lie under the scope. */
export function liveTable(
  trace: Trace,
  memory: TraceMemory,
  { buffers }: AllocatorMemory,
  live: Uint32Array,
  filter: { search: string; scope: string },
): MemoryTable<Pick<LiveRow, LiveKey>> {
  const { outputs } = memory;
  const accepts = nodeFilter(trace, filter.search);
  const producer = (buffer: number): StringId => producerOf(trace, outputs, buffers, buffer);
  let rows = live.filter((buffer) => accepts(buffers.event[buffer], producer(buffer)));
  if (filter.scope !== '') {
    const tree = scopeTree(trace);
    const branches = rows.map((buffer) => tree.place(producer(buffer), true));
    const inside = tree.subtree(filter.scope);
    rows = rows.filter((_, row) => inside[branches[row]] === 1);
  }
  const outputOf = (row: number): number => buffers.output[rows[row]];
  const eventOf = (row: number): number => buffers.event[rows[row]];
  const nodeOf = (row: number): StringId => producer(rows[row]);
  const bytes = (row: number): number => buffers.bytes[rows[row]];
  const columns = {
    ...outputColumns(trace, memory, outputOf, eventOf),
    tensor: (row: number) =>
      outputOf(row) < 0 ? trace.strings.get(nodeOf(row)) : tensorName(trace, memory, outputOf(row)),
    bytes,
    paddingBytes: (row: number) =>
      outputOf(row) < 0 ? NaN : Math.max(0, bytes(row) - outputs.requestedBytes[outputOf(row)]),
    startNs: (row: number) => buffers.startNs[rows[row]],
    lifetimeNs: (row: number) => buffers.endNs[rows[row]] - buffers.startNs[rows[row]],
  };
  return { rowCount: rows.length, columns, eventOf, nodeOf };
}

/** Every output of the runs in the window that match the search. */
export function tensorTable(
  trace: Trace,
  memory: TraceMemory,
  filter: { search: string; window: TimeRange | null },
): MemoryTable<Pick<TensorRow, TensorKey>> {
  const { outputs } = memory;
  const accepts = nodeFilter(trace, filter.search);
  const window = filter.window ?? ALL_TIME;
  const rows = indexes(outputs.count).filter((output) => {
    const event = outputs.event[output];
    const inWindow = event < 0 ? !filter.window : overlaps(trace.startNs[event], trace.durationNs[event], window);
    return inWindow && accepts(event, outputs.node[output]);
  });
  const allocatorAt = new Map(memory.allocators.map((allocator) => [allocator.index, allocator]));
  const eventOf = (row: number): number => outputs.event[rows[row]];
  const ownerOf = (output: number): number =>
    outputs.buffer[output] < 0
      ? -1
      : (allocatorAt.get(outputs.allocator[output])?.buffers.output[outputs.buffer[output]] ?? -1);
  const storage = (row: number): Storage => {
    const output = rows[row];
    if (ownerOf(output) >= 0) return ownerOf(output) === output ? 'new' : 'shared';
    return outputs.address[output] !== 0 && allocatorAt.get(outputs.allocator[output])?.source === 'exact'
      ? 'untraced'
      : 'unknown';
  };
  const columns = {
    ...outputColumns(trace, memory, (row) => rows[row], eventOf),
    tensor: (row: number) => tensorName(trace, memory, rows[row]),
    bytes: (row: number) => outputs.requestedBytes[rows[row]],
    paddingBytes: (row: number) =>
      outputs.allocatedBytes[rows[row]] > 0
        ? Math.max(0, outputs.allocatedBytes[rows[row]] - outputs.requestedBytes[rows[row]])
        : NaN,
    allocator: (row: number) => memory.allocatorKeys[outputs.allocator[rows[row]]] ?? '',
    storage,
    sharedWith: (row: number) => (storage(row) === 'shared' ? tensorName(trace, memory, ownerOf(rows[row])) : ''),
    startNs: (row: number) => (eventOf(row) < 0 ? NaN : trace.startNs[eventOf(row)]),
  };
  return { rowCount: rows.length, columns, eventOf, nodeOf: (row) => outputs.node[rows[row]] };
}
