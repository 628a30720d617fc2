import type { LaneInfo } from '../../model/trace.ts';

export type LaneKind = Omit<LaneInfo, 'device' | 'sourceName'>;

function kind(name: string, rank: number, description: string, nests: boolean = false): LaneKind {
  return { name, description, nests, mirror: false, rank };
}

/** The plain words for lanes, the same in every format. */
export const LANE_KINDS = {
  kernels: kind('kernels', 0, 'Time that the device itself spent running each kernel.'),
  stream: kind('kernels and copies', 0, 'Time that the device spent on each kernel and copy of one stream.'),
  compiledOps: kind('kernels', 0, 'Time that the device spent on each XLA op, without the ops inside it.', true),
  asyncOps: kind('async ops', 2, 'Operations in flight while the device ran others. They are not counted.'),
  otherActivity: kind('other work', 1, 'Other work on the device, such as memsets. It counts as kernel time.'),
  copies: kind('copies', 2, 'Time that the device spent copying memory to or from the host or a device.'),
  launch: kind('launch', 3, 'Time that the host spent enqueuing each op for this device. It is not kernel time.'),
  ops: kind('ops', 3, 'Time from taking up each op to passing on its outputs. Ops that overlap ran at once.'),
  network: kind('network', 4, 'Time from asking another task for a tensor to receiving it.'),
  sync: kind('waiting', 5, 'Time that the host was blocked on this device. It is not counted as work.'),
  thread: kind('thread', 6, 'Calls on one host thread, waiting included. Each counts without the calls in it.', true),
  notes: kind('notes', 7, 'Spans that the runtime recorded around its work. They are not counted.', true),
  derived: kind('derived', 7, 'The same time, regrouped by the profiler.', true),
} as const;

const MIRROR_RANK = 10;

/** A lane that repeats what others show. */
export function mirrorLane(lane: LaneKind): LaneKind {
  const description = `${lane.description} It repeats other lanes, so it is not counted.`;
  return { ...lane, description, mirror: true, rank: MIRROR_RANK + lane.rank };
}

export const NO_KERNELS_CAVEAT =
  'No kernels were traced on this device. Its op times are those of the host enqueuing work, not of the device doing it.';
