import { nodesByName, type Graph } from '../model/graph.ts';
import type { Selection } from '../model/selection.ts';
import { deviceTitle, isCounted, laneOf, nodeIdOf, Work, type TimeRange, type Trace } from '../model/trace.ts';

/** A copy cut to a range has another time 0, so its fractional times round differently. */
const ROUNDING_NS = 0.0004;

/** The selection that names one execution. */
export function selectionOfEvent(trace: Trace, event: number): Selection {
  const lane = trace.lanes[laneOf(trace, event)];
  return {
    node: trace.strings.get(nodeIdOf(trace, event)),
    device: deviceTitle(trace.devices[lane.device]),
    lane: lane.sourceName,
    startNs: trace.startNs[event],
    durationNs: trace.durationNs[event],
  };
}

/** Every event of a node, mirrors too, in the order of the columns. */
export function eventsOfNode(trace: Trace, node: string): number[] {
  const nodeId = trace.strings.find(node);
  const events: number[] = [];
  if (nodeId < 0) return events;
  const { label, labels } = trace;
  for (let event = 0; event < label.length; event++) if (labels.node[label[event]] === nodeId) events.push(event);
  return events;
}

/** The execution that a selection names; else the node's longest, preferring the window and work that counts; else -1. */
export function findEvent(trace: Trace, selection: Selection, window: TimeRange | null = null): number {
  const exact = findExecution(trace, selection);
  if (exact >= 0) return exact;
  const rank = (event: number): number => {
    const inWindow = !window || (trace.startNs[event] >= window.startNs && trace.startNs[event] < window.endNs);
    return (inWindow ? 4 : 0) + (isCounted(trace.work[event]) ? 2 : 0) + (trace.work[event] === Work.Kernel ? 1 : 0);
  };
  let best = -1;
  for (const event of eventsOfNode(trace, selection.node)) {
    if (best < 0 || (rank(event) - rank(best) || trace.durationNs[event] - trace.durationNs[best]) > 0) best = event;
  }
  return best;
}

function findExecution(trace: Trace, { node, device, lane: laneName, startNs, durationNs }: Selection): number {
  if (startNs === undefined) return -1;
  const nodeId = trace.strings.find(node);
  for (const lane of trace.lanes) {
    if (laneName !== undefined && lane.sourceName !== laneName) continue;
    if (device !== undefined && deviceTitle(trace.devices[lane.device]) !== device) continue;
    let event = lane.firstEvent;
    for (let high = lane.endEvent; event < high;) {
      const middle = (event + high) >>> 1;
      if (trace.startNs[middle] < startNs - ROUNDING_NS) event = middle + 1;
      else high = middle;
    }
    for (; event < lane.endEvent && trace.startNs[event] <= startNs + ROUNDING_NS; event++) {
      if (nodeIdOf(trace, event) === nodeId && (durationNs ?? trace.durationNs[event]) === trace.durationNs[event])
        return event;
    }
  }
  return -1;
}

/** The graph's node of that name, in the selection's partition if it has one there; else -1. */
export function findNode(graph: Graph, { node, partition }: Selection): number {
  const named = nodesByName(graph)(graph.strings.find(node));
  return named.find((candidate) => graph.partition[candidate] === partition) ?? named[0] ?? -1;
}

export function selectionOfNode(graph: Graph, graphKey: string, node: number): Selection {
  const selection = { node: graph.strings.get(graph.name[node]), graph: graphKey };
  return graph.partitionCount > 1 ? { ...selection, partition: graph.partition[node] } : selection;
}
