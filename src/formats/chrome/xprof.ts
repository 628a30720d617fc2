import { isCounted, Work, type Device } from '../../model/trace.ts';
import { parseDeviceName } from '../devices/device-name.ts';
import { deviceWork, fullNameLabel } from '../devices/xprof-events.ts';
import { lineRole, notesRole, type LineRole } from '../devices/xprof-lines.ts';
import type { Collector } from './collector.ts';
import type { Process, Thread } from './threads.ts';

/** XProf, and so JAX, names a process after its XSpace plane, maybe after the host: "worker-0 /device:TPU:0". */
const PLANE_PROCESS = /^(?:(\S+) )?(\/(?:device|host):\S+)( .*)?$/;
/** XProf gives an instant this length, so that viewers draw it. */
const INSTANT_NS = 0.001;

export function xprofDevice({ name }: Process): Device | null {
  const match = PLANE_PROCESS.exec(name);
  if (!match) return null;
  const [, host = '', fullName, core = ''] = match;
  const { title, kind } = parseDeviceName(fullName);
  return { name: (fullName.startsWith('/host:') ? 'Host' : title) + core, host, kind, fullName };
}

export function xprofRole({ process, name, id, isAsync }: Thread): LineRole | null {
  const device = process.device < 0 && !isAsync ? xprofDevice(process) : null;
  if (!device) return null;
  const title = name || `thread ${id}`;
  const isForeign = device.kind === 'cpu' && /^\/device:(?!CPU)/.test(device.fullName);
  return isForeign ? notesRole(title) : lineRole(device.kind, title);
}

/** Gives events that are not yet placed the label and `Work` that they have in the XSpace that the file was made from. */
export function applyXprofRoles({ builder, threads, relabelled }: Collector, roles: (LineRole | null)[]): void {
  const { strings, labels, lane, label, work, durationNs } = builder;
  const onDevice = threads.all.map(({ process }) => (xprofDevice(process)?.kind ?? 'cpu') !== 'cpu');
  relabelled.event.finish().forEach((event, index) => {
    if (lane[event] < 0 && onDevice[~lane[event]]) label[event] = relabelled.label.values[index];
  });
  // Without a `long_name`, the name itself can be `node:Op`.
  const fullLabel = labels.name.finish().map((name, each) => {
    const bytes = strings.bytesOf(name);
    const full = labels.isOp.values[each] ? -1 : fullNameLabel(builder, bytes, 0, bytes.length);
    return full >= 0 ? full : each;
  });
  const workOnDevice = labels.name.finish().map((name) => deviceWork(strings.bytesOf(name)));
  for (let event = 0; event < builder.count; event++) {
    const role = lane[event] < 0 ? roles[~lane[event]] : null;
    if (!role || work[event] === Work.Marker) continue;
    label[event] = fullLabel[label[event]];
    if (!isCounted(role.work)) work[event] = role.work;
    else if (!onDevice[~lane[event]]) {
      work[event] = durationNs[event] <= INSTANT_NS && !labels.isOp.values[label[event]] ? Work.Marker : Work.Cpu;
    } else if (work[event] !== Work.Transfer) work[event] = workOnDevice[label[event]];
  }
}
