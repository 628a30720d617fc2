import { indexes } from '../../model/columns.ts';
import { sortByKey } from '../../model/sort.ts';
import { LinkKind, type EventLinks } from '../../model/trace-details.ts';
import { Work } from '../../model/trace.ts';
import type { TraceEvents } from '../devices/node-runs.ts';
import { driverWork } from '../devices/xprof-events.ts';
import { LinkList } from '../trace-records.ts';
import type { Collector } from './collector.ts';
import { Moments, type EventThreads } from './enclosing.ts';
import { Arg } from './record.ts';

/** Joins kernels and copies to the host calls with their correlation id, and marks those calls as launches. */
export function joinLaunches(trace: TraceEvents, collector: Collector, eventOfPush: Int32Array): EventLinks {
  const { work, startNs, label, labels, strings } = trace;
  const events = Int32Array.from(collector.correlated.event.finish(), (pushed) => eventOfPush[pushed]);
  const ids = collector.correlated.id.finish();
  const earliestFirst = Float64Array.from(events, (event) => -startNs[event]);
  const order = sortByKey(indexes(ids.length), ids, earliestFirst);
  // XProf gives the id only to calls that enqueue or wait, but PyTorch to every call, `cudaMalloc` included.
  const allEnqueue = !collector.anySliceHas(Arg.correlation);
  const workOfLabel = new Map<number, Work>();
  const links = new LinkList();
  for (let first = 0, end = 0; first < order.length; first = end) {
    let call = -1;
    for (; end < order.length && ids[order[end]] === ids[order[first]]; end++) {
      // The clocks can put a kernel just before its launch.
      if (call < 0 && work[events[order[end]]] === Work.Cpu) call = events[order[end]];
    }
    for (let place = first; place < end; place++) {
      const event = events[order[place]];
      if (work[event] === Work.Cpu || work[event] === Work.Launch) {
        call = event;
        const named = workOfLabel.get(label[call]) ?? driverWork(strings.bytesOf(labels.name[label[call]]));
        workOfLabel.set(label[call], named);
        if (allEnqueue || named === Work.Wait) work[call] = named;
      } else if (call >= 0 && (work[event] === Work.Kernel || work[event] === Work.Transfer)) {
        work[call] = Work.Launch;
        links.add(call, event, LinkKind.Launch);
      }
    }
  }
  return links.finish();
}

/** A PyTorch kernel belongs to the innermost op around its launch. */
export function giveKernelsTheirOps(
  trace: TraceEvents,
  { builder }: Collector,
  { from, to }: EventLinks,
  threads: EventThreads,
): void {
  const { label, labels, startNs, durationNs } = trace;
  const launches = new Moments();
  for (const call of from) launches.add(threads.ofEvent[call], startNs[call] + durationNs[call] / 2);
  const ops = launches.findEvents(trace, threads, 'innermost', (event) => labels.isOp[label[event]] === 1);
  ops.forEach((op, link) => {
    const own = label[to[link]];
    if (op < 0 || labels.isOp[own]) return;
    label[to[link]] = builder.labels.ofOp(labels.name[own], labels.op[label[op]], labels.node[label[op]]);
  });
  trace.labels = builder.labels.finish();
}
