import { LinkKind } from '../../model/trace-details.ts';
import { Work } from '../../model/trace.ts';
import type { LinkList } from '../trace-records.ts';
import { eventDevices, NodeRuns, type TraceEvents } from './node-runs.ts';

/** Enough to reach past the runs of a node of the same name on every other GPU of a host. */
const RUNS_TO_TRY = 64;

/**
 * Joins each kernel and copy to the launch of its node on its device, for formats without correlation ids.
 * The host runs ahead of the device, so in a loop a node's kernels are dealt out evenly to its launches, in order.
 * Where they do not divide, a kernel takes the latest launch that began before it.
 */
export function addLaunchLinks(trace: TraceEvents, links: LinkList): void {
  const { work, startNs } = trace;
  if (!work.includes(Work.Launch)) return;
  const launches = new NodeRuns(trace, startNs, (event) => work[event] === Work.Launch);
  const kernels = new NodeRuns(trace, startNs, (event) => work[event] === Work.Kernel);
  const device = eventDevices(trace);
  for (let event = 0; event < trace.eventCount; event++) {
    if (work[event] !== Work.Kernel && work[event] !== Work.Transfer) continue;
    const node = trace.labels.node[trace.label[event]];
    // The two clocks can disagree by enough to put a kernel just before its only launch.
    let latest = Math.min(Math.max(launches.countUpTo(node, startNs[event]), 1), launches.count(node)) - 1;
    const kernelsPerLaunch = kernels.count(node) / launches.count(node);
    if (work[event] === Work.Kernel && Number.isInteger(kernelsPerLaunch)) {
      const dealt = Math.floor(kernels.place[event] / kernelsPerLaunch);
      if (dealt < latest && device[launches.at(node, dealt)] === device[event]) latest = dealt;
    }
    for (let place = latest; place >= 0 && place > latest - RUNS_TO_TRY; place--) {
      if (device[launches.at(node, place)] !== device[event]) continue;
      links.add(launches.at(node, place), event, LinkKind.Launch);
      break;
    }
  }
}
