import { ascending, descending, max } from 'd3-array';
import type { GraphEntry } from '../../../model/graph.ts';
import { plural } from '../../../model/units.ts';
import type { NodeDef } from '../../../proto/gen/graph_pb.ts';
import type { OpDef, OpList } from '../../../proto/gen/op_def_pb.ts';
import { checkEdges, returnNodes } from './edges.ts';
import type { Fault, Severity } from './faults.ts';
import { checkNode, type CheckContext, type CheckedNode, type OpLists } from './node.ts';

export interface FaultyNode {
  node: string;
  op: string;
  /** The key of its graph. */
  graph: string;
  /** The name of its function; `null` at the top level. */
  function: string | null;
  partition: number;
  detail?: string;
}

export interface Cause extends Omit<Fault, 'detail'> {
  nodes: FaultyNode[];
}

export interface CheckResult {
  nodeCount: number;
  functionCount: number;
  /** The gravest first, then the most widespread. */
  causes: Cause[];
  /** What could not be checked. */
  caveats: string[];
}

/** A whole runtime registers far more ops than this: TensorFlow 1.4 has 769. */
const FEWEST_RUNTIME_OPS = 300;
const SEVERITIES: Severity[] = ['error', 'warning', 'note'];

/**
 * The graphs that a runtime would be asked to load, with their functions. Where the file has the graph as it was
 * built, its optimised copies are left out: each runtime makes its own.
 */
export function checkableGraphs(graphs: readonly GraphEntry[]): GraphEntry[] {
  const ofKind = (kind: GraphEntry['kind']): GraphEntry[] => graphs.filter((entry) => entry.kind === kind);
  const traced = ofKind('traced');
  const choices = [ofKind('graph'), traced.filter(({ key }) => key.endsWith(':built')), traced, ofKind('partitions')];
  return [...(choices.find((choice) => choice.length > 0) ?? []), ...ofKind('function')];
}

export async function checkGraphs(graphs: readonly GraphEntry[], lists: OpLists): Promise<CheckResult> {
  const entries = checkableGraphs(graphs);
  const functions = new Map<string, OpDef>();
  for (const entry of entries) {
    const signature = (await entry.definition?.())?.signature;
    if (signature) functions.set(signature.name, signature);
  }

  const causes = new Map<string, Cause>();
  let nodeCount = 0;
  for (const entry of entries) {
    const context = { ...lists, functions, producer: entry.versions?.producer ?? 0 };
    const body = await entry.definition?.();
    const signature = body?.signature;
    for (const [partition, own] of (await checkPartitions(entry, context)).entries()) {
      const nodes = body ? own.concat(returnNodes(body)) : own;
      checkEdges(nodes, body);
      nodeCount += own.length;
      for (const { name, op, faults } of nodes) {
        for (const { detail, ...fault } of faults) {
          const cause = causes.get(fault.message) ?? { ...fault, nodes: [] };
          causes.set(fault.message, cause);
          cause.nodes.push({ node: name, op, graph: entry.key, function: signature?.name ?? null, partition, detail });
        }
      }
    }
  }
  return {
    nodeCount,
    functionCount: functions.size,
    causes: [...causes.values()].sort(
      (a, b) =>
        ascending(SEVERITIES.indexOf(a.severity), SEVERITIES.indexOf(b.severity)) ||
        descending(a.nodes.length, b.nodes.length) ||
        ascending(a.message, b.message),
    ),
    caveats: [...versionCaveats(entries, lists.runtime), ...listCaveats(lists.runtime)],
  };
}

async function checkPartitions(entry: GraphEntry, context: CheckContext): Promise<CheckedNode[][]> {
  const check = (node: NodeDef): CheckedNode => checkNode(node, context);
  if (entry.definition) return [(await entry.definition()).nodeDef.map(check)];
  const graph = await entry.load();
  const partitions = Array.from({ length: graph.partitionCount }, (): CheckedNode[] => []);
  for (let node = 0; node < graph.nodeCount; node++) {
    const definition = await graph.nodeDef(node);
    if (definition) partitions[graph.partition[node]].push(check(definition));
  }
  return partitions;
}

/** An op list does not give its runtime's version, but the runtime is at least as new as its latest deprecation. */
function versionCaveats(entries: GraphEntry[], runtime: OpList): string[] {
  const needed = max(entries, (entry) => entry.versions?.minConsumer) ?? 0;
  if (needed <= (max(runtime.op, (op) => op.deprecation?.version) ?? 0)) return [];
  return [`The graph needs a runtime of GraphDef version ${needed} or later, which an op list cannot show.`];
}

function listCaveats(runtime: OpList): string[] {
  if (runtime.op.length >= FEWEST_RUNTIME_OPS) return [];
  return [
    `The op list has only ${plural(runtime.op.length, 'op')}. If it was stripped to one model, the runtime has more.`,
  ];
}
