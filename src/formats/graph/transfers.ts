import type { Graph } from '../../model/graph.ts';
import type { NodeDef } from '../../proto/gen/graph_pb.ts';

const SEND_OPS = ['_Send', '_HostSend'];
const RECV_OPS = ['_Recv', '_HostRecv'];

type Nodes = Pick<Graph, 'op' | 'strings' | 'nodeDef'>;

interface Endpoint {
  node: number;
  tensorName: string;
  /** What TensorFlow's rendezvous matches on. */
  key: string;
}

/** No file has an edge from a Send to its Recv: only their attributes tie them together. */
export async function pairTransfers(nodes: Nodes): Promise<{ send: number; recv: number; tensorName: string }[]> {
  const sends = await endpoints(nodes, SEND_OPS);
  const recvs = await endpoints(nodes, RECV_OPS);
  const sendOfKey = new Map(sends.map(({ key, node }) => [key, node]));
  return recvs.flatMap(({ key, node, tensorName }) => {
    const send = sendOfKey.get(key);
    return send === undefined || tensorName === '' ? [] : [{ send, recv: node, tensorName }];
  });
}

async function endpoints(nodes: Nodes, ops: string[]): Promise<Endpoint[]> {
  const ids = ops.map((name) => nodes.strings.find(name));
  const found: Endpoint[] = [];
  for (let node = 0; node < nodes.op.length; node++) {
    if (ids.includes(nodes.op[node])) found.push(endpoint(node, await nodes.nodeDef(node)));
  }
  return found;
}

function endpoint(node: number, definition: NodeDef | null): Endpoint {
  const parts = ['tensor_name', 'send_device', 'recv_device'].map((name) => {
    const value = definition?.attr[name]?.value;
    return value?.case === 's' ? new TextDecoder().decode(value.value) : '';
  });
  return { node, tensorName: parts[0], key: JSON.stringify(parts) };
}
