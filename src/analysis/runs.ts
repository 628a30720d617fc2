import { groupByKey, groupItems } from '../model/columns.ts';
import { memoize } from '../model/memo.ts';
import { sortByKey } from '../model/sort.ts';
import { LinkKind, type EventLinks } from '../model/trace-details.ts';
import { isCounted, nodeIdOf, Work, type Trace } from '../model/trace.ts';

/**
 * One run of a node can launch many kernels. By event: the event that stands for its run, which is the node's host
 * event where the trace has one, else the event itself. `null` when every event is a run of its own.
 */
export type Runs = Uint32Array | null;

export function isDeviceWork(work: number): boolean {
  return work === Work.Kernel || work === Work.Transfer;
}

export const hasDeviceWork = memoize(({ work }: Trace) => work.includes(Work.Kernel) || work.includes(Work.Transfer));

const ON_HOST = 1;
const ON_DEVICE = 2;

/** By event: its node, where that has both host and device events, else -1. `null` when no node has both. */
function joinableNodes(trace: Trace): Int32Array | null {
  const { work, eventCount } = trace;
  if (!hasDeviceWork(trace)) return null;
  const sides = new Uint8Array(trace.strings.size);
  for (let event = 0; event < eventCount; event++) {
    if (isCounted(work[event])) sides[nodeIdOf(trace, event)] |= isDeviceWork(work[event]) ? ON_DEVICE : ON_HOST;
  }
  if (!sides.includes(ON_HOST | ON_DEVICE)) return null;
  const nodes = new Int32Array(eventCount).fill(-1);
  for (let event = 0; event < eventCount; event++) {
    const node = nodeIdOf(trace, event);
    if (isCounted(work[event]) && sides[node] === (ON_HOST | ON_DEVICE)) nodes[event] = node;
  }
  return nodes;
}

/** A kernel joins the host event that launched it, or else its node's latest one to begin before the launch. */
function joinRuns(trace: Trace, nodes: Int32Array, links: EventLinks | null): Uint32Array {
  const runs = new Uint32Array(trace.eventCount);
  for (let event = 0; event < runs.length; event++) runs[event] = event;
  const issuedNs = links ? trace.startNs.slice() : trace.startNs;
  links?.kind.forEach((kind, link) => {
    const from = links.from[link];
    const to = links.to[link];
    if (kind !== LinkKind.Launch || nodes[to] < 0) return;
    issuedNs[to] = trace.startNs[from];
    if (nodes[from] === nodes[to]) runs[to] = from;
  });
  const hostFirst = issuedNs.map((_, event) => (isDeviceWork(trace.work[event]) ? 0 : 1));
  const byNode = groupByKey(nodes, trace.strings.size);
  for (let node = 0; node + 1 < byNode.start.length; node++) {
    if (byNode.start[node] === byNode.start[node + 1]) continue;
    const events = sortByKey(groupItems(byNode, node), issuedNs, hostFirst);
    let run = events.find((event) => hostFirst[event] === 1) ?? events[0];
    for (const event of events) {
      if (hostFirst[event] === 1) run = event;
      else if (runs[event] === event) runs[event] = run;
    }
  }
  return runs;
}

/** Goes by start times alone. The number of runs is right; a queued kernel can be given to a later run. */
export const runsByTime = memoize((trace: Trace): Runs => {
  const nodes = joinableNodes(trace);
  return nodes && joinRuns(trace, nodes, null);
});

/** Follows the file's launch links, which it may have to read. */
export const runsByLaunch = memoize(async (trace: Trace): Promise<Runs> => {
  const nodes = joinableNodes(trace);
  return nodes && joinRuns(trace, nodes, await trace.details.links());
});
