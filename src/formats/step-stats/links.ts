import { StringTable } from '../../model/strings.ts';
import { LinkKind, type EventLinks } from '../../model/trace-details.ts';
import { Work } from '../../model/trace.ts';
import { addLaunchLinks } from '../devices/launch-links.ts';
import { NodeRuns, type TraceEvents } from '../devices/node-runs.ts';
import { LinkList } from '../trace-records.ts';
import type { RecordPass } from './entries.ts';
import { forEachInput } from './inputs.ts';
import { RecordHead } from './record.ts';

const CARET = 0x5e;
/** What graph partitioning appends to a node's name for the unrecorded Recv of its output: `x/_7`, or `x_S3`. */
const RECV_SUFFIX = /(?:\/_|_[SG])\d+$/;

/** Joins each execution to those that made its inputs, and each kernel to its launch. */
export async function readLinks(trace: TraceEvents, pass: RecordPass): Promise<EventLinks> {
  const { work, startNs } = trace;
  const isExecution = (event: number): boolean => work[event] !== Work.Mirror && work[event] !== Work.Kernel;
  const runs = new NodeRuns(trace, startNs, (event) => isExecution(event) && work[event] !== Work.Transfer);
  const producerOf = producerFinder(trace, runs);
  const links = new LinkList();
  const head = new RecordHead(0);
  // An op can read one producer many times: a link is kept once per kind.
  const lastConsumer = new Int32Array(trace.eventCount * 2).fill(-1);
  let bytes: Uint8Array;
  let consumer = 0;

  const link = (start: number, end: number): void => {
    const node = producerOf(bytes, start, end);
    // A producer's record outlasts the handing over of its outputs, so order by start, not by end.
    let place = runs.countUpTo(node, startNs[consumer]) - 1;
    if (place >= 0 && runs.at(node, place) === consumer) place--;
    // Across hosts, clocks can put a node's only run after its consumer.
    if (place < 0 && runs.count(node) === 1 && !isBackEdge(trace, runs.at(node, 0))) place = 0;
    if (place < 0) return;
    const producer = runs.at(node, place);
    const kind = bytes[start] === CARET ? LinkKind.Control : LinkKind.Data;
    if (producer === consumer || lastConsumer[producer * 2 + kind] === consumer) return;
    lastConsumer[producer * 2 + kind] = consumer;
    links.add(producer, consumer, kind);
  };
  await pass((cursor, end, event) => {
    if (!isExecution(event)) return;
    head.read(cursor, end);
    bytes = cursor.bytes;
    consumer = event;
    forEachInput(bytes, head, link);
  });
  addLaunchLinks(trace, links);
  return links.finish();
}

function isBackEdge({ strings, labels, label }: TraceEvents, producer: number): boolean {
  return strings.get(labels.op[label[producer]]).endsWith('NextIteration');
}

/** From an input as a label spells it to the recorded node that made it, or -1. */
function producerFinder(trace: TraceEvents, runs: NodeRuns): (bytes: Uint8Array, start: number, end: number) => number {
  const inputs = new StringTable();
  const nodeOfInput = [-1];
  return (bytes, start, end) => {
    const input = inputs.intern(bytes, start, end);
    if (input < nodeOfInput.length) return nodeOfInput[input];
    let name = inputs.get(input).replace(/^\^|:\d+$/g, '');
    let node = trace.strings.find(name);
    // A tensor that crosses both a task and a device has a suffix for each.
    for (let hops = 0; hops < 3 && runs.count(node) === 0 && RECV_SUFFIX.test(name); hops++) {
      name = name.replace(RECV_SUFFIX, '');
      node = trace.strings.find(name);
    }
    nodeOfInput.push(node);
    return node;
  };
}
