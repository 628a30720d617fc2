import { median } from 'd3-array';
import { deviceTitle } from '../../../model/trace.ts';
import { formatDuration, formatNumber } from '../../../model/units.ts';
import type { Finding } from '../finding.ts';
import { computeTimesNs, eventEvidence, longestEvent, matters, timeStake, type Step } from '../step.ts';

/** Like devices differ by a few percent. */
const SLOWER = 1.25;
const STEP_SHARE = 0.1;
/** Two devices do the same work when op types that ran equally often on both hold this much of each one's time. */
const SAME_WORK_SHARE = 0.8;

interface Worker {
  title: string;
  totalNs: number;
  ops: Map<number, { count: number; ns: number }>;
  lanes: { firstEvent: number; endEvent: number }[];
}

export function straggler(step: Step): Finding | null {
  const [slowest, ...others] = workersOf(step).sort((a, b) => b.totalNs - a.totalNs);
  const peers = others.flatMap((other) => sameWork(slowest, other) ?? []);
  const slowNs = median(peers, (peer) => peer.slowNs) ?? 0;
  const usualNs = median(peers, (peer) => peer.ns) ?? 0;
  const ns = Math.min(slowNs - usualNs, step.elapsedNs);
  if (slowNs < SLOWER * usualNs || !matters(step, ns, STEP_SHARE)) return null;
  const timesNs = computeTimesNs(step);
  const isOwn = (event: number): boolean =>
    slowest.lanes.some((lane) => event >= lane.firstEvent && event < lane.endEvent);
  const event = longestEvent(step, step.range, (one) => timesNs[one] > 0 && isOwn(one));
  const evidence = { ...eventEvidence(step, event, 'Show its longest op'), range: step.range };
  const peerName = peers.length === 1 ? peers[0].title : 'its peers';
  return {
    rule: 'straggler',
    title: `${slowest.title} takes ${formatNumber(slowNs / usualNs)} times as long as ${peerName} over the same op types: ${formatDuration(slowNs)} against ${formatDuration(usualNs)}.`,
    detail:
      'A synchronous step goes at the pace of its slowest replica. Check that the batch is split evenly, and that nothing else shares or throttles that machine. Profile another step to rule out chance.',
    nodes: [evidence.selection.node],
    stake: timeStake(step, ns),
    evidence,
  };
}

/** The accelerators, or else the hosts: CPU devices of one host share its cores, so they are not compared. */
function workersOf(step: Step): Worker[] {
  const { devices, lanes, labels, label } = step.trace;
  const titleOf = (device: number): string =>
    step.accelerators.length > 0 ? deviceTitle(devices[device]) : devices[device].host;
  if (step.accelerators.length === 1 || new Set(devices.map((_, device) => titleOf(device))).size < 2) return [];
  const timesNs = computeTimesNs(step);
  const workers = new Map<string, Worker>();
  for (const lane of lanes) {
    const title = titleOf(lane.device);
    const worker: Worker = workers.get(title) ?? { title, totalNs: 0, ops: new Map(), lanes: [] };
    workers.set(title, worker);
    worker.lanes.push(lane);
    for (let event = lane.firstEvent; event < lane.endEvent; event++) {
      if (timesNs[event] === 0) continue;
      const op = labels.op[label[event]];
      let sums = worker.ops.get(op);
      if (!sums) worker.ops.set(op, (sums = { count: 0, ns: 0 }));
      sums.count++;
      sums.ns += timesNs[event];
      worker.totalNs += timesNs[event];
    }
  }
  return [...workers.values()];
}

function sameWork(slow: Worker, other: Worker): { title: string; slowNs: number; ns: number } | null {
  const shared = { title: other.title, slowNs: 0, ns: 0 };
  for (const [op, { count, ns }] of other.ops) {
    const own = slow.ops.get(op);
    if (own?.count !== count) continue;
    shared.slowNs += own.ns;
    shared.ns += ns;
  }
  return shared.slowNs > SAME_WORK_SHARE * slow.totalNs && shared.ns > SAME_WORK_SHARE * other.totalNs ? shared : null;
}
