import { StringTable } from '../../model/strings.ts';
import { LinkKind } from '../../model/trace-details.ts';
import { Work } from '../../model/trace.ts';
import type { LinkList } from '../trace-records.ts';
import { NodeRuns, type TraceEvents } from './node-runs.ts';

const CARET = 0x5e;
/** What graph partitioning appends to a node's name for the unrecorded Recv of its output: `x/_7`, or `x_S3`. */
const RECV_SUFFIX = /(?:\/_|_[SG])\d+$/;

/** Takes one input of an event, as the executor spells it: `x`, `x:1`, `^x`. Give an event's inputs together. */
export type InputLinker = (consumer: number, bytes: Uint8Array, start: number, end: number) => void;

/** Joins executions to those that made their inputs. In a loop, that is the producer's latest run. */
export function inputLinker(trace: TraceEvents, links: LinkList): InputLinker {
  const { work, startNs } = trace;
  const isExecution = (event: number): boolean =>
    work[event] !== Work.Mirror && work[event] !== Work.Kernel && work[event] !== Work.Transfer;
  const runs = new NodeRuns(trace, startNs, isExecution);
  const producerOf = producerFinder(trace, runs);
  // An op can read one producer many times: a link is kept once per kind.
  const lastConsumer = new Int32Array(trace.eventCount * 2).fill(-1);

  return (consumer, bytes, start, end) => {
    if (!isExecution(consumer)) return;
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
