import { groupByKey, groupItems, type Groups } from '../../model/columns.ts';
import { sortByKey } from '../../model/sort.ts';
import type { StringId } from '../../model/strings.ts';
import type { Trace } from '../../model/trace.ts';

export type TraceEvents = Omit<Trace, 'details'>;

/** Some events by node, in order of one time each: for asking which run of a node came last before a moment. */
export class NodeRuns {
  /** By event: how many runs of its node came before it. */
  readonly place: Uint32Array;
  private readonly groups: Groups;
  private readonly timeNs: Float64Array;
  private readonly nodeCount: number;

  constructor(trace: TraceEvents, timeNs: Float64Array, includes: (event: number) => boolean) {
    const nodes = new Int32Array(trace.eventCount);
    for (let event = 0; event < nodes.length; event++) {
      nodes[event] = includes(event) ? trace.labels.node[trace.label[event]] : -1;
    }
    this.nodeCount = trace.strings.size;
    this.timeNs = timeNs;
    this.groups = groupByKey(nodes, this.nodeCount);
    this.place = new Uint32Array(trace.eventCount);
    for (let node = 0; node < this.nodeCount; node++) {
      if (this.count(node) < 2) continue;
      const events = sortByKey(groupItems(this.groups, node), timeNs);
      for (let place = 0; place < events.length; place++) this.place[events[place]] = place;
    }
  }

  count(node: StringId): number {
    return node >= 0 && node < this.nodeCount ? this.groups.start[node + 1] - this.groups.start[node] : 0;
  }

  /** The node's run at this place in time order. */
  at(node: StringId, place: number): number {
    return this.groups.items[this.groups.start[node] + place];
  }

  /** How many of the node's runs have a time up to `timeNs`. */
  countUpTo(node: StringId, timeNs: number): number {
    let low = 0;
    for (let high = this.count(node); low < high;) {
      const middle = (low + high) >>> 1;
      if (this.timeNs[this.at(node, middle)] <= timeNs) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** Each event's index in `Trace.devices`. */
export function eventDevices(trace: TraceEvents): Int32Array {
  const devices = new Int32Array(trace.eventCount);
  for (const lane of trace.lanes) devices.fill(lane.device, lane.firstEvent, lane.endEvent);
  return devices;
}
