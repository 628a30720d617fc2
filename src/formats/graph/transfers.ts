import type { Graph } from '../../model/graph.ts';
import type { NodeDef } from '../../proto/gen/graph_pb.ts';

const SEND_OPS = ['_Send', '_HostSend'];
const RECV_OPS = ['_Recv', '_HostRecv'];
/** TensorFlow's rendezvous matches on these. */
const KEY_ATTRS = ['tensor_name', 'send_device', 'recv_device'];

type Nodes = Pick<Graph, 'op' | 'strings' | 'nodeDef'>;

/** No file has an edge from a Send to its Recv: only their attributes tie them together. */
export async function pairTransfers(nodes: Nodes): Promise<{ send: number; recv: number }[]> {
  const [sends, recvs] = await Promise.all([keyedNodes(nodes, SEND_OPS), keyedNodes(nodes, RECV_OPS)]);
  const sendOfKey = new Map(sends.map(({ key, node }) => [key, node]));
  return recvs.flatMap(({ key, node }) => {
    const send = sendOfKey.get(key);
    return send === undefined || key === null ? [] : [{ send, recv: node }];
  });
}

function keyedNodes({ op, strings, nodeDef }: Nodes, ops: string[]): Promise<{ node: number; key: string | null }[]> {
  const ids = ops.map((name) => strings.find(name));
  const found: number[] = [];
  for (let node = 0; node < op.length; node++) if (ids.includes(op[node])) found.push(node);
  return Promise.all(found.map(async (node) => ({ node, key: rendezvousKey(await nodeDef(node)) })));
}

function rendezvousKey(definition: NodeDef | null): string | null {
  const parts = KEY_ATTRS.map((name) => {
    const value = definition?.attr[name]?.value;
    return value?.case === 's' ? new TextDecoder().decode(value.value) : '';
  });
  return parts[0] === '' ? null : JSON.stringify(parts);
}
