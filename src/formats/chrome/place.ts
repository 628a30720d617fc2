import { Work, type Device } from '../../model/trace.ts';
import { compareDevices, compareNames } from '../devices/device-name.ts';
import { LANE_KINDS, type LaneKind } from '../devices/lane-kinds.ts';
import { placeEvents } from '../devices/place-events.ts';
import type { Collector } from './collector.ts';
import type { ExportedOutline } from './exported.ts';
import type { HeaderFacts } from './header.ts';
import type { Process, Thread } from './threads.ts';
import { applyXprofRoles, xprofDevice, xprofRole } from './xprof.ts';

/** timeline.py makes one such process of each StepStats device. */
const COMPUTE_PROCESS = /^(\/.*|Channel.*) Compute$/s;
const GPU_LABEL = /^GPU (\d+)$/;
/** Room for every `Work` value. */
const WORK_KINDS = 8;
const ASYNC_SPANS: LaneKind = { ...LANE_KINDS.asyncOps, rank: LANE_KINDS.notes.rank };
/** PyTorch's autograd profiler, before Kineto, has this one process for all GPUs, and a thread for each. */
const CUDA_PROCESS = 'CUDA functions';
const TIMED_OPS: LaneKind = {
  ...LANE_KINDS.compiledOps,
  description: 'Time on the device between the start and the end of each op, without the ops inside it.',
};
/** PyTorch files everything of a stream under one thread. Each kind gets its own lane. */
const STREAM_LANES = new Map<number, LaneKind>([
  [Work.Kernel, LANE_KINDS.kernels],
  [Work.Transfer, LANE_KINDS.copies],
  [Work.Wait, LANE_KINDS.sync],
]);

/**
 * Turns each event's thread into a lane of a device, and settles its `Work`, now that every name is known.
 * Returns the lanes whose events are steps.
 */
export function placeThreads(collector: Collector, header: HeaderFacts): Set<number> {
  const { builder } = collector;
  const threads = collector.threads.all;
  const { lane, work, count } = builder;
  // Until it is placed, an event has the complement of its thread, which the shared rule leaves alone.
  for (let event = 0; event < count; event++) lane[event] = ~lane[event];
  if (header.exported) placeExported(collector, header.exported);
  else if (threads.some(({ process }) => COMPUTE_PROCESS.test(process.name))) placeTensorFlow(collector);

  const roles = threads.map(xprofRole);
  if (roles.some(Boolean)) applyXprofRoles(collector, roles);
  const worksOfThread = new Uint8Array(threads.length);
  const isCuda = threads.map(({ process }) => process.id === CUDA_PROCESS);
  for (let event = 0; event < count; event++) {
    if (lane[event] >= 0) continue;
    if (isCuda[~lane[event]] && work[event] === Work.Cpu) work[event] = Work.Kernel;
    worksOfThread[~lane[event]] |= 1 << work[event];
  }
  const used = threads.flatMap((_, thread) => (worksOfThread[thread] ? [thread] : []));
  used.sort((a, b) => compareThreads(threads[a], threads[b]));
  const deviceOfThread = addDevices(collector, header, used, worksOfThread);

  const laneOfPart = new Int32Array(threads.length * WORK_KINDS);
  const stepLanes = new Set<number>();
  const sourceNames = new Set<string>();
  for (const index of used) {
    const thread = threads[index];
    const device = deviceOfThread[index];
    const add = (kind: LaneKind, suffix: string = ''): number => {
      let sourceName = `${thread.name || 'thread'} #${thread.id}${suffix}`;
      if (sourceNames.has(`${device} ${sourceName}`)) sourceName += ` of process ${thread.process.id}`;
      sourceNames.add(`${device} ${sourceName}`);
      return builder.addLane({ ...kind, device, sourceName });
    };
    const role = roles[index];
    const parts = laneOfPart.subarray(index * WORK_KINDS, (index + 1) * WORK_KINDS);
    if (thread.isAsync) parts.fill(add({ ...ASYNC_SPANS, name: thread.name }));
    else if (isCuda[index]) parts.fill(add(TIMED_OPS));
    else if (role) parts.fill(add(role.lane));
    else if (builder.devices[device].kind === 'cpu') parts.fill(add({ ...LANE_KINDS.thread, name: titleOf(thread) }));
    else {
      parts.fill(add({ ...LANE_KINDS.notes, name: `${LANE_KINDS.notes.name}, ${titleOf(thread)}` }));
      parts[Work.Cpu] = add({ ...LANE_KINDS.thread, name: titleOf(thread) }, ' (host)');
      for (const [each, kind] of STREAM_LANES) {
        parts[each] = add({ ...kind, name: `${kind.name}, ${titleOf(thread)}` }, ` (${kind.name})`);
      }
    }
    if (role?.isSteps) stepLanes.add(parts[0]);
  }
  for (let event = 0; event < count; event++) {
    if (lane[event] < 0) lane[event] = laneOfPart[~lane[event] * WORK_KINDS + work[event]];
  }
  return stepLanes;
}

function placeExported({ builder, threads }: Collector, { devices, lanes }: ExportedOutline): void {
  for (const device of devices) builder.addDevice(device);
  for (const info of lanes) builder.addLane(info);
  for (const process of threads.processes())
    if (devices[Number(process.id) - 1]) process.device = Number(process.id) - 1;
  const laneOfThread = threads.all.map(({ exportedLane }, thread) => (lanes[exportedLane] ? exportedLane : ~thread));
  for (let event = 0; event < builder.count; event++) builder.lane[event] = laneOfThread[~builder.lane[event]];
}

/** Its thread ids are only rows that it packed ops into, so a process is one source. */
function placeTensorFlow({ builder, threads }: Collector): void {
  const processes = threads.processes().filter(({ name }) => COMPUTE_PROCESS.test(name));
  const sourceOfProcess = new Map(processes.map((process, source) => [process, source]));
  const sourceOfThread = Int32Array.from(threads.all, ({ process }, thread) => sourceOfProcess.get(process) ?? ~thread);
  const { lane, work, count } = builder;
  for (let event = 0; event < count; event++)
    if (work[event] !== Work.Marker) lane[event] = sourceOfThread[~lane[event]];
  const sources = processes.map(({ name }) => ({ deviceName: name.replace(COMPUTE_PROCESS, '$1') }));
  placeEvents(builder, sources).forEach((device, source) => (processes[source].device = device));
}

/** Returns each thread's device. */
function addDevices(collector: Collector, header: HeaderFacts, used: number[], worksOfThread: Uint8Array): Int32Array {
  const { builder } = collector;
  const threads = collector.threads.all;
  const titles = new Map<string, { device: Device; process: Process; threads: number[] }>();
  const deviceOfThread = Int32Array.from(threads, ({ process }) => process.device);
  for (const thread of used.filter((each) => deviceOfThread[each] < 0)) {
    const { process } = threads[thread];
    const hasDeviceWork = (worksOfThread[thread] & ((1 << Work.Kernel) | (1 << Work.Transfer))) !== 0;
    const device = xprofDevice(process) ?? describeDevice(threads[thread], hasDeviceWork, header);
    const namesake = titles.get(`${device.host} ${device.name}`);
    if (namesake && namesake.process !== process) device.name += ` (process ${process.id})`;
    const title = `${device.host} ${device.name}`;
    if (!titles.get(title)?.threads.push(thread)) titles.set(title, { device, process, threads: [thread] });
  }
  const onlyNotes = (entry: { threads: number[] }): number =>
    Number(entry.threads.every((thread) => worksOfThread[thread] === 1 << Work.Marker));
  const inOrder = [...titles.values()].sort(
    (a, b) =>
      onlyNotes(a) - onlyNotes(b) ||
      (a.device.kind === 'cpu' && b.device.kind === 'cpu' ? a.process.sortIndex - b.process.sortIndex : 0) ||
      compareDevices(a.device, b.device),
  );
  for (const entry of inOrder) {
    entry.process.device = builder.addDevice(entry.device);
    for (const thread of entry.threads) deviceOfThread[thread] = entry.process.device;
  }
  return deviceOfThread;
}

function describeDevice(thread: Thread, hasDeviceWork: boolean, { gpuModels }: HeaderFacts): Device {
  const { id, name, labels } = thread.process;
  const ownId = id === CUDA_PROCESS ? thread.id : id;
  const ordinal = GPU_LABEL.exec(labels)?.[1] ?? GPU_LABEL.exec(name)?.[1] ?? (hasDeviceWork ? ownId : null);
  if (ordinal !== null) {
    return { name: `GPU ${ordinal}`.trim(), host: '', kind: 'gpu', fullName: '', model: gpuModels.get(ordinal) };
  }
  const title = name || (/^-?\d+$/.test(id) ? `Process ${id}` : id || 'Unnamed process');
  const withLabels = labels === 'CPU' ? `Host (${title})` : labels ? `${title} (${labels})` : title;
  return { name: withLabels, host: '', kind: 'cpu', fullName: '' };
}

function titleOf({ name, id }: Thread): string {
  return name || (/^-?\d*$/.test(id) ? `thread ${id}`.trim() : id);
}

function compareThreads(a: Thread, b: Thread): number {
  return a.sortIndex - b.sortIndex || Number(a.id) - Number(b.id) || (a.id === b.id ? 0 : compareNames(a.id, b.id));
}
