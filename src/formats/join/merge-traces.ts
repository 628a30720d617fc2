import { InputError } from '../../model/errors.ts';
import { LabelTable } from '../../model/label-table.ts';
import { LIMITS } from '../../model/limits.ts';
import { StringTable, type StringId } from '../../model/strings.ts';
import type { Trace, TraceStep } from '../../model/trace.ts';
import { formatCount } from '../../model/units.ts';
import { joinColumns, mergedDetails, type Member } from './merge-details.ts';

export interface HostTrace {
  host: string;
  trace: Trace;
}

/** Puts the traces of several hosts on one time axis. Their details stay in their own files. */
export function mergeTraces(hosts: HostTrace[]): Trace {
  if (hosts.reduce((sum, { trace }) => sum + trace.eventCount, 0) > LIMITS.events) {
    throw new InputError(
      `Its hosts have more than ${formatCount(LIMITS.events)} events together, which is the limit. Open fewer of them.`,
    );
  }
  const originNs = hosts.map(({ trace }) => trace.originNs).reduce((a, b) => (a < b ? a : b));
  const strings = new StringTable();
  const labels = new LabelTable();
  let eventCount = 0;
  let deviceCount = 0;
  const members = hosts.map(({ host, trace }): Member => {
    const stringOf = (id: StringId): StringId => {
      const bytes = trace.strings.bytesOf(id);
      return strings.intern(bytes, 0, bytes.length);
    };
    const { name, op, node, isOp } = trace.labels;
    const labelOf = name.map((id, label) =>
      isOp[label] ? labels.ofOp(stringOf(id), stringOf(op[label]), stringOf(node[label])) : labels.ofName(stringOf(id)),
    );
    const shiftNs = Number(trace.originNs - originNs);
    const member = { host, trace, shiftNs, firstEvent: eventCount, firstDevice: deviceCount, labelOf, stringOf };
    eventCount += trace.eventCount;
    deviceCount += trace.devices.length;
    return member;
  });

  return {
    originNs,
    spanNs: members.reduce((endNs, { trace, shiftNs }) => Math.max(endNs, shiftNs + trace.spanNs), 0),
    recordCount: members.reduce((sum, { trace }) => sum + trace.recordCount, 0),
    eventCount,
    startNs: joinColumns(members.map(({ trace, shiftNs }) => trace.startNs.map((timeNs) => timeNs + shiftNs))),
    durationNs: joinColumns(members.map(({ trace }) => trace.durationNs)),
    label: joinColumns(members.map(({ trace, labelOf }) => trace.label.map((label) => labelOf[label]))),
    work: joinColumns(members.map(({ trace }) => trace.work)),
    recordOffset: joinColumns(members.map(({ trace }) => trace.recordOffset)),
    labels: labels.finish(),
    strings,
    devices: members.flatMap(({ host, trace }) =>
      trace.devices.map((device) => ({ ...device, host: device.host || host })),
    ),
    lanes: members.flatMap(({ trace, firstEvent, firstDevice }) =>
      trace.lanes.map((lane) => ({
        ...lane,
        device: lane.device + firstDevice,
        firstEvent: lane.firstEvent + firstEvent,
        endEvent: lane.endEvent + firstEvent,
      })),
    ),
    steps: mergedSteps(members),
    counters: members.flatMap(({ host, trace, shiftNs, firstDevice }) =>
      trace.counters.map((counter) => ({
        ...counter,
        ...(counter.device < 0 ? { name: `${host} · ${counter.name}` } : { device: counter.device + firstDevice }),
        timeNs: counter.timeNs.map((timeNs) => timeNs + shiftNs),
      })),
    ),
    details: mergedDetails(members),
  };
}

/** A step lasts from its start on the first host to its end on the last. */
function mergedSteps(members: Member[]): TraceStep[] {
  const steps = new Map<string, TraceStep>();
  for (const { trace, shiftNs } of members) {
    for (const step of trace.steps) {
      const known = steps.get(step.name);
      steps.set(step.name, {
        ...step,
        startNs: Math.min(step.startNs + shiftNs, known?.startNs ?? Infinity),
        endNs: Math.max(step.endNs + shiftNs, known?.endNs ?? -Infinity),
      });
    }
  }
  return [...steps.values()].sort((a, b) => a.startNs - b.startNs);
}
