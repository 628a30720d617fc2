import { groupByKey, groupItems } from '../model/columns.ts';
import { sortByKey } from '../model/sort.ts';
import { LinkKind, type EventLinks } from '../model/trace-details.ts';
import { laneOf, Work, type TimeRange, type Trace } from '../model/trace.ts';
import { isDeviceWork } from './runs.ts';
import { firstAbove } from './window.ts';

/** Copies are timed in whole microseconds on another clock, so one can seem to end just after its consumer began. */
const CLOCK_ERROR_NS = 2000;

/**
 * Walks a chain backwards: call the result with an event, then with its answer, until that is -1.
 * The cause of an event is whichever of the things that it needed was ready last.
 */
export function causeFinder(trace: Trace, links: EventLinks, range: TimeRange): (event: number) => number {
  const { startNs, durationNs, work, lanes } = trace;
  const incoming = groupByKey(links.to, trace.eventCount);
  const launchers = Int32Array.from(links.from, (from, link) => (links.kind[link] === LinkKind.Launch ? from : -1));
  const launched = groupByKey(launchers, trace.eventCount);
  const lastTransfer = transferFinder(trace);
  const deviceOf = (event: number): number => lanes[laneOf(trace, event)].device;
  const visited = new Uint8Array(trace.eventCount);
  /** No file links a transfer to what it carries, so the producers that it stands for are handed back along. */
  let carried: number[] = [];

  return (event) => {
    visited[event] = 1;
    let cause = -1;
    let readyNs = -Infinity;
    const consider = (candidate: number): void => {
      if (candidate < 0 || visited[candidate] || startNs[candidate] > startNs[event]) return;
      const endNs = startNs[candidate] + durationNs[candidate];
      if (endNs <= readyNs || endNs < range.startNs) return;
      cause = candidate;
      readyNs = endNs;
    };
    const producers = Array.from(groupItems(incoming, event), (link) => links.from[link]);
    const remote = [...carried, ...producers.filter((producer) => deviceOf(producer) !== deviceOf(event))];
    producers.forEach(consider);
    for (const producer of remote) {
      consider(producer);
      // An op on a GPU has its result only once its kernels end.
      for (const link of groupItems(launched, producer)) consider(links.to[link]);
    }
    carried = [];
    if (isDeviceWork(work[event])) {
      const ahead = event - 1;
      const isQueued = ahead >= lanes[laneOf(trace, event)].firstEvent && isDeviceWork(work[ahead]);
      if (isQueued && startNs[ahead] + durationNs[ahead] <= startNs[event] + CLOCK_ERROR_NS) consider(ahead);
    } else if (remote.length > 0) {
      for (const device of new Set([event, ...remote].map(deviceOf))) {
        consider(lastTransfer(device, startNs[event] + CLOCK_ERROR_NS));
      }
      if (cause >= 0 && work[cause] === Work.Transfer) carried = remote;
    }
    return cause;
  };
}

/** The transfer of a device that ended last up to a time, or -1. */
function transferFinder(trace: Trace): (device: number, timeNs: number) => number {
  const { startNs, durationNs, work } = trace;
  if (!work.includes(Work.Transfer)) return () => -1;
  const devices = new Int32Array(trace.eventCount).fill(-1);
  for (const { firstEvent, endEvent, device } of trace.lanes) {
    for (let event = firstEvent; event < endEvent; event++) if (work[event] === Work.Transfer) devices[event] = device;
  }
  const byDevice = groupByKey(devices, trace.devices.length);
  const endNs = startNs.map((ns, event) => ns + durationNs[event]);
  trace.devices.forEach((_, device) => sortByKey(groupItems(byDevice, device), endNs));
  const sortedEndNs = Float64Array.from(byDevice.items, (event) => endNs[event]);
  return (device, timeNs) => {
    const after = firstAbove(sortedEndNs, timeNs, byDevice.start[device], byDevice.start[device + 1]);
    return after > byDevice.start[device] ? byDevice.items[after - 1] : -1;
  };
}
