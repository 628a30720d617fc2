import type { TraceBuilder } from '../../model/trace-builder.ts';
import { Work, type Device } from '../../model/trace.ts';
import { classifyActivity } from './activity.ts';
import { compareDevices, parseDeviceName, taskTitle, type DeviceName, type DeviceView } from './device-name.ts';
import { LANE_KINDS, mirrorLane, NO_KERNELS_CAVEAT, type LaneKind } from './lane-kinds.ts';
import { withTasks } from './tasks.ts';

/** Where TensorFlow filed some events. Sources with equal names are merged. */
export interface LaneSource {
  /** "/job:localhost/replica:0/task:0/device:GPU:0", "/device:GPU:0/stream:all". */
  deviceName: string;
  /** For `/host:CPU`, the one view whose thread ids are real. */
  thread?: { id: number; name: string };
}

/** Each of these views can hold all of a GPU's kernels or copies. The first that has any is the one counted. */
const REPEATING_VIEWS: readonly DeviceView[] = ['memcpy', 'context', 'all-streams', 'stream'];

/**
 * Gives the events of a StepStats, or of timeline.py's export of one, their devices, lanes and `Work`.
 * Push each event with its index in `sources` as its lane, and any `Work`; call this just before `finish`.
 * Returns each source's device, or -1 for a source without events.
 */
export function placeEvents(builder: TraceBuilder, sources: readonly LaneSource[]): Int32Array {
  const { lane, work, count } = builder;
  const used = new Uint8Array(sources.length);
  for (let event = 0; event < count; event++) if (lane[event] >= 0) used[lane[event]] = 1;
  const isUsed = (source: number): boolean => used[source] === 1;
  const parsed = sources.map(({ deviceName }) => parseDeviceName(deviceName));
  const names = withTasks(builder, parsed, isUsed);
  const device = addDevices(builder, names, isUsed);
  classifyActivity(builder, names, device);

  // A source's transfers get a lane of their own, so it has two parts: 2 × source, and the one after.
  const partUsed = new Uint8Array(sources.length * 2);
  for (let event = 0; event < count; event++) {
    if (lane[event] < 0) continue;
    lane[event] = lane[event] * 2 + Number(work[event] === Work.Transfer);
    partUsed[lane[event]] = 1;
  }
  const parts: Part[] = [];
  partUsed.forEach((isPartUsed, index) => {
    const source = index >> 1;
    if (!isPartUsed) return;
    parts.push({ index, ...sources[source], name: names[source], device: device[source], transfers: index % 2 === 1 });
  });
  const laneOfPart = addLanes(builder, parts, partUsed.length);
  const isMirror = Uint8Array.from(builder.lanes, ({ mirror }) => Number(mirror));
  for (let event = 0; event < count; event++) {
    if (lane[event] < 0) continue;
    lane[event] = laneOfPart[lane[event]];
    if (isMirror[lane[event]]) work[event] = Work.Mirror;
  }
  addCaveats(builder.devices, parts);
  return device;
}

interface Part extends LaneSource {
  index: number;
  name: DeviceName;
  device: number;
  transfers: boolean;
}

function addDevices(builder: TraceBuilder, names: DeviceName[], isUsed: (source: number) => boolean): Int32Array {
  const severalTasks = new Set(names.filter((_, source) => isUsed(source)).map(({ task }) => task)).size > 1;
  const byName = new Map<string, Device>();
  const deviceOfSource = names.map(({ task, title, kind, localName, model }, source) => {
    if (!isUsed(source)) return undefined;
    const key = `${task} ${title}`;
    const host = severalTasks ? taskTitle(task) : '';
    const device: Device = byName.get(key) ?? { name: title, host, kind, fullName: task + localName };
    if (model) device.model = model;
    byName.set(key, device);
    return device;
  });
  const indexes = new Map([...byName.values()].sort(compareDevices).map((each) => [each, builder.addDevice(each)]));
  return Int32Array.from(deviceOfSource, (device) => (device && indexes.get(device)) ?? -1);
}

function addLanes(builder: TraceBuilder, parts: Part[], partCount: number): Int32Array {
  const hasExecutor = parts.some(({ name }) => name.view === 'executor');
  const activityOf = (part: Part): number => part.device * 2 + Number(part.transfers);
  const countedView = new Map<number, DeviceView>();
  const countedStreams = new Map<number, Set<string>>();
  for (const view of REPEATING_VIEWS) {
    for (const part of parts.filter(({ name }) => name.view === view)) {
      const activity = activityOf(part);
      if ((countedView.get(activity) ?? view) !== view) continue;
      countedView.set(activity, view);
      countedStreams.set(activity, (countedStreams.get(activity) ?? new Set<string>()).add(part.name.stream));
    }
  }

  const describe = (part: Part): LaneKind => {
    const { view, stream } = part.name;
    const kind = laneKindOf(part);
    if (view === 'host-trace') return hasExecutor ? mirrorLane(kind) : kind;
    if (!REPEATING_VIEWS.includes(view)) return kind;
    const named = { ...kind, name: `${kind.name}, ${stream ? `stream ${stream}` : 'all streams'}` };
    if (countedView.get(activityOf(part)) !== view) return mirrorLane(named);
    return countedStreams.get(activityOf(part))?.size === 1 ? kind : named;
  };

  const laneOfPart = new Int32Array(partCount);
  const laneByName = new Map<string, number>();
  for (const part of parts) {
    const suffix = part.transfers && !part.name.onlyCopies ? ' (transfers)' : '';
    const sourceName = part.deviceName + (part.thread ? ` thread ${part.thread.id}` : '') + suffix;
    const key = `${part.device} ${sourceName}`;
    laneOfPart[part.index] =
      laneByName.get(key) ?? builder.addLane({ ...describe(part), device: part.device, sourceName });
    laneByName.set(key, laneOfPart[part.index]);
  }
  return laneOfPart;
}

function laneKindOf({ name, transfers, thread }: Part): LaneKind {
  if (name.view === 'host-trace') {
    if (!thread) return { ...LANE_KINDS.thread, name: 'threads', nests: false };
    return { ...LANE_KINDS.thread, name: `${thread.name || 'thread'} ${thread.id}` };
  }
  if (name.view === 'sync') return LANE_KINDS.sync;
  if (name.view === 'executor') {
    if (transfers) return LANE_KINDS.network;
    return name.kind === 'cpu' ? LANE_KINDS.ops : LANE_KINDS.launch;
  }
  if (transfers) return LANE_KINDS.copies;
  return name.view === 'other-activity' ? LANE_KINDS.otherActivity : LANE_KINDS.kernels;
}

function addCaveats(devices: Device[], parts: Part[]): void {
  const work = parts.filter(({ transfers }) => !transfers);
  const withKernels = new Set(
    work.filter(({ name }) => REPEATING_VIEWS.includes(name.view)).map(({ device }) => device),
  );
  for (const { name, device } of work) {
    if (name.view === 'executor' && name.kind !== 'cpu' && !withKernels.has(device)) {
      devices[device].caveat = NO_KERNELS_CAVEAT;
    }
  }
}
