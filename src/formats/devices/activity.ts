import type { TraceBuilder } from '../../model/trace-builder.ts';
import { Work } from '../../model/trace.ts';
import { startsWith } from './ascii.ts';
import { isCopyName } from './copies.ts';
import type { DeviceName } from './device-name.ts';

const RECEIVE_OPS = ['_Recv', '_HostRecv'];
/** Ops that run a function, whose nodes are then recorded beside them. */
const CALL_OPS = ['PartitionedCall', 'StatefulPartitionedCall', 'RemoteCall', 'SymbolicGradient', 'For'].concat(
  ['While', 'If', 'Case'].flatMap((op) => [op, `Stateless${op}`, `_${op}`]),
);
const FUNCTION_PREFIXES = ['__inference_', '__forward_', '__backward_'];

const Role = { Unknown: 0, Plain: 1, Copy: 2, Rpc: 3, Receive: 4, Call: 5, Source: 6 } as const;

/**
 * Sets `builder.work` to what each event did, before any question of whether another lane repeats it.
 * `builder.lane` indexes `names`, and `device` says which physical device each name is a view of.
 */
export function classifyActivity(builder: TraceBuilder, names: DeviceName[], device: Int32Array): void {
  const roleOf = labelRoles(builder);
  const { lane, label, work, count } = builder;
  const defaults = Uint8Array.from(names, defaultWork);
  const isExecutor = Uint8Array.from(names, ({ view }) => Number(view === 'executor'));
  const calls: number[] = [];
  const bodyStartsNs: number[] = [];
  for (let event = 0; event < count; event++) {
    const source = lane[event];
    if (source < 0) continue;
    work[event] = defaults[source];
    const role = roleOf(label[event]);
    if (role === Role.Plain) continue;
    if (!isExecutor[source]) {
      if (role === Role.Copy && work[event] === Work.Kernel) work[event] = Work.Transfer;
    } else if (role === Role.Rpc) work[event] = Work.Transfer;
    else if (role === Role.Receive) work[event] = Work.Wait;
    else if (role === Role.Call) calls.push(event);
    else if (role === Role.Source) bodyStartsNs.push(builder.startNs[event]);
  }
  if (calls.length > 0) markCalls(builder, calls, Float64Array.from(bodyStartsNs).sort());
  if (names.some(({ onlyCopies }) => onlyCopies)) markUnnamedCopies(builder, names, device);
}

function defaultWork({ view, kind, onlyCopies, title }: DeviceName): Work {
  if (view === 'host-trace') return Work.Cpu;
  if (view === 'sync') return Work.Wait;
  if (view !== 'executor') return onlyCopies ? Work.Transfer : Work.Kernel;
  // Grappler's simulator files transfers under devices of their own.
  if (title.startsWith('Channel')) return Work.Transfer;
  return kind === 'cpu' ? Work.Cpu : Work.Launch;
}

function labelRoles({ strings, labels }: TraceBuilder): (label: number) => number {
  const roles = new Uint8Array(labels.name.length);
  const roleOfOp = new Uint8Array(strings.size);
  const assign = (ops: string[], role: number): void => {
    for (const op of ops.map((text) => strings.find(text))) if (op > 0) roleOfOp[op] = role;
  };
  assign(['RecvTensor'], Role.Rpc);
  assign(RECEIVE_OPS, Role.Receive);
  assign(CALL_OPS, Role.Call);
  const sourceNode = strings.find('_SOURCE');

  const roleOfName = (id: number): number => {
    const bytes = strings.bytesOf(id);
    if (isCopyName(bytes)) return Role.Copy;
    return FUNCTION_PREFIXES.some((prefix) => startsWith(bytes, 0, bytes.length, prefix)) ? Role.Call : Role.Plain;
  };
  const findRole = (label: number): number => {
    const name = labels.name.values[label];
    const op = labels.op.values[label];
    if (name === sourceNode) return Role.Source;
    if (name !== labels.node.values[label] && (roleOfOp[name] ||= roleOfName(name)) === Role.Copy) return Role.Copy;
    return (roleOfOp[op] ||= roleOfName(op));
  };
  return (label) => (roles[label] ||= findRole(label));
}

/** Each traced function body opens with a `_SOURCE`. A call without one, such as a compiled one, is real work. */
function markCalls({ startNs, durationNs, work }: TraceBuilder, calls: number[], bodyStartsNs: Float64Array): void {
  calls.sort((a, b) => startNs[a] - startNs[b]);
  let body = 0;
  for (const call of calls) {
    while (bodyStartsNs[body] < startNs[call]) body++;
    if (bodyStartsNs[body] < startNs[call] + durationNs[call]) work[call] = Work.Marker;
  }
}

/** In a stream, a copy can carry only its op's name. It is known by its twin in a lane that holds only copies. */
function markUnnamedCopies(builder: TraceBuilder, names: DeviceName[], device: Int32Array): void {
  const { lane, label, work, startNs, durationNs, count } = builder;
  const keyOf = (event: number): string =>
    `${device[lane[event]]} ${label[event]} ${startNs[event]} ${durationNs[event]}`;
  const copyStartsNs = new Set<number>();
  const copies = new Set<string>();
  for (let event = 0; event < count; event++) {
    if (lane[event] < 0 || !names[lane[event]].onlyCopies) continue;
    copyStartsNs.add(startNs[event]);
    copies.add(keyOf(event));
  }
  for (let event = 0; event < count; event++) {
    if (lane[event] < 0 || work[event] !== Work.Kernel || !copyStartsNs.has(startNs[event])) continue;
    if (copies.has(keyOf(event))) work[event] = Work.Transfer;
  }
}
