import { dtypeName } from '../../../model/tensors.ts';
import { plural } from '../../../model/units.ts';
import type { OpDef } from '../../../proto/gen/op_def_pb.ts';
import { expandArgs, portAt, portName, tensorCount, type ArgTensors, type Port } from '../ports.ts';
import { nodesOnCycles } from './cycles.ts';
import { REBUILD, type Fault, type FaultKind } from './faults.ts';
import type { CheckedNode } from './node.ts';

/** Adds to the nodes of one graph, or of the function with this signature, the faults in how they are joined. */
export function checkEdges(nodes: CheckedNode[], signature: OpDef | undefined): void {
  const indexByName = new Map<string, number>();
  nodes.forEach((node, index) => {
    if (indexByName.has(node.name)) node.faults.push(broken('duplicate-name', 'Two nodes have the same name.'));
    else indexByName.set(node.name, index);
  });
  const args = new Map(expandArgs(signature?.inputArg ?? [], () => undefined).map((arg) => [arg.arg.name, arg]));
  const from: number[] = [];
  const to: number[] = [];

  nodes.forEach((node, index) => {
    let position = 0;
    for (const input of node.input) {
      const control = input.startsWith('^');
      const { name, output, port } = parseInput(control ? input.slice(1) : input, signature !== undefined);
      const arg = output === undefined ? args.get(name) : undefined;
      const producer = arg ? undefined : indexByName.get(name);
      const taker = control || !node.inputs ? null : portAt(node.inputs, position++);
      if (!arg && producer === undefined) {
        node.faults.push(broken('missing-input', 'An input names a node that is not in the graph.', input));
        continue;
      }
      // The edge that closes a while loop is the one cycle that a graph may have.
      if (producer !== undefined && !/^(Ref)?NextIteration$/.test(nodes[producer].op)) {
        from.push(producer);
        to.push(index);
      }
      const source = producer === undefined ? { op: 'An argument', outputs: arg ? [arg] : null } : nodes[producer];
      if (control || !source.outputs) continue;
      const fault = edgeFault(source.op, outputsNamed(source.outputs, output), port, node.op, taker);
      if (fault) node.faults.push({ ...fault, detail: input });
    }
  });
  for (const index of nodesOnCycles(nodes.length, from, to)) {
    nodes[index].faults.push(broken('cycle', 'The node is on a cycle that is not a while loop.'));
  }
}

/** `x` or `x:2`; in a function, `arg`, `arg:2` or `node:output:2`, where the number counts within that output. */
function parseInput(input: string, inFunction: boolean): { name: string; output?: string; port: number } {
  const [, stem = input, port = 0] = /^(.*):(\d+)$/s.exec(input) ?? [];
  const colon = inFunction ? stem.indexOf(':') : -1;
  if (colon < 0) return { name: stem, port: Number(port) };
  return { name: stem.slice(0, colon), output: stem.slice(colon + 1), port: Number(port) };
}

function outputsNamed(outputs: ArgTensors[], name: string | undefined): ArgTensors[] {
  return name === undefined ? outputs : outputs.filter(({ arg }) => arg.name === name);
}

function edgeFault(
  fromOp: string,
  outputs: ArgTensors[],
  port: number,
  toOp: string,
  taker: Port | null,
): Fault | null {
  const count = tensorCount(outputs);
  if (count !== null && port >= count) {
    const has = outputs.length > 0 ? `only ${plural(count, 'tensor')} there` : 'no such output';
    return broken('missing-output', `An input reads an output that is out of range: ${fromOp} has ${has}.`);
  }
  const giver = portAt(outputs, port);
  if (!giver?.dtype || !taker?.dtype) return null;
  // A reference may feed its base type, but not the other way round.
  if (giver.dtype === taker.dtype && (giver.arg.isRef || !taker.arg.isRef)) return null;
  const message = `The input ${portName(taker)} of ${toOp} takes ${typeOf(taker)}, but is given ${typeOf(giver)}.`;
  return { ...broken('edge-type', message), remedy: 'Cast the input, or export the graph again from its code.' };
}

function typeOf({ dtype, arg }: Port): string {
  return `${dtypeName(dtype)}${arg.isRef ? '_ref' : ''}`;
}

function broken(kind: FaultKind, message: string, detail?: string): Fault {
  return { kind, severity: 'error', message, remedy: REBUILD, detail };
}
