import { TraceBuilder } from '../src/model/trace-builder.ts';
import type { EventLinks, LabelFacts, MemoryRecords } from '../src/model/trace-details.ts';
import { Work, type Trace } from '../src/model/trace.ts';

const WORK_OF_LANE = {
  launch: Work.Launch,
  kernels: Work.Kernel,
  copies: Work.Transfer,
  sync: Work.Wait,
  mirror: Work.Mirror,
  steps: Work.Marker,
};
const EVENT = /^(?<name>.+?) (?<start>[\d.]+)-(?<end>[\d.]+)(?: (?<work>\w+))?$/;
const OP = /^(?:(?<kernel>.+)@)?(?<node>[^:]+):(?<op>[^:]+)$/;

/**
 * Builds a synthetic trace from lanes of text. Times are nanoseconds; begin at 0.
 *
 *     buildTrace({
 *       'CPU 0/ops': ['dense/MatMul:MatMul 0-10', 'loss:Mean 5-20'],
 *       'CPU 0/thread 1': ['wrapper 0-30', 'blocked 5-10 Wait'],
 *       'GPU 0/kernels': ['sgemm@dense/MatMul:MatMul 12-40'],
 *     })
 *
 * An event is `[kernel@]node:Op`, or a bare name, then its span, then optionally a key of `Work`. Otherwise the
 * first word of the lane's name gives the work: launch, kernels, copies, sync, mirror, steps, or else CPU work.
 * Lanes named `thread…` nest. Events are numbered lane by lane, by start.
 *
 * `links` are `[from, to, LinkKind]`, by event number. `facts` are keyed by node.
 */
export function buildTrace(lanes, { links = [], facts = {}, memory = noMemory } = {} as any): Trace {
  const builder = new TraceBuilder();
  const text = (value) => builder.strings.internText(value);
  for (const [title, events] of Object.entries<string[]>(lanes)) {
    const [deviceName, name] = title.split('/');
    let device = builder.devices.findIndex((known) => known.name === deviceName);
    if (device < 0) {
      const kind = deviceName.startsWith('GPU') ? 'gpu' : deviceName.startsWith('TPU') ? 'tpu' : 'cpu';
      device = builder.addDevice({
        name: deviceName,
        host: '',
        kind,
        fullName: `/device:${deviceName.replace(' ', ':')}`,
      });
    }
    const kind = name.split(' ')[0];
    const lane = builder.addLane({
      device,
      name,
      description: '',
      sourceName: name,
      nests: kind === 'thread',
      mirror: kind === 'mirror',
      rank: 0,
    });
    for (const event of events) {
      const { name, start, end, work } = EVENT.exec(event)!.groups!;
      const op = OP.exec(name)?.groups;
      const label = op
        ? builder.labels.ofOp(text(op.kernel ?? op.node), text(op.op), text(op.node))
        : builder.labels.ofName(text(name));
      builder.push(
        lane,
        Number(start),
        Number(end) - Number(start),
        label,
        work ? Work[work] : (WORK_OF_LANE[kind] ?? Work.Cpu),
        0,
      );
    }
  }
  const { trace } = builder.finish(0n);
  return {
    ...trace,
    details: {
      event: async () => ({ fields: [], inputs: [], outputs: [] }),
      links: async () => linkColumns(links),
      memory: async () => memory(trace),
      phases: async () => null,
      labelFacts: async () => factsByLabel(trace, facts),
    },
  };
}

/**
 * The `memory` option of `buildTrace`, for one allocator. A change is `[timeNs, bytes, event]` and a reading
 * `[timeNs, bytes]`. An output is `{ event, bytes, allocatedBytes?, address?, slot?, shape? }`.
 */
export function buildMemory({ name = 'heap', changes = [], inUse = [], outputs = [], limitBytes } = {} as any) {
  return (trace): MemoryRecords => ({
    allocators: [
      {
        name,
        process: '',
        changes: {
          timeNs: Float64Array.from(changes, (change) => change[0]),
          bytes: Float64Array.from(changes, (change) => change[1]),
          event: Int32Array.from(changes, (change) => change[2] ?? -1),
          address: Float64Array.from(changes, (change) => change[3] ?? 0),
          output: new Int32Array(changes.length).fill(-1),
        },
        inUse: {
          timeNs: Float64Array.from(inUse, (reading) => reading[0]),
          bytes: Float64Array.from(inUse, (reading) => reading[1]),
        },
        inUseIsEstimate: false,
        limitBytes,
      },
    ],
    outputs: {
      count: outputs.length,
      event: Int32Array.from(outputs, (output: any) => output.event),
      node: Uint32Array.from(outputs, (output: any) => trace.labels.node[trace.label[output.event]]),
      slot: Int32Array.from(outputs, (output: any) => output.slot ?? 0),
      dtype: Uint32Array.from(outputs, () => trace.strings.internText('float')),
      shape: Uint32Array.from(outputs, (output: any) => trace.strings.internText(output.shape ?? '')),
      requestedBytes: Float64Array.from(outputs, (output: any) => output.bytes),
      allocatedBytes: Float64Array.from(outputs, (output: any) => output.allocatedBytes ?? 0),
      allocator: new Int32Array(outputs.length),
      address: Float64Array.from(outputs, (output: any) => output.address ?? 0),
    },
  });
}

function noMemory(trace): MemoryRecords {
  return { ...buildMemory()(trace), allocators: [] };
}

function linkColumns(links): EventLinks {
  return {
    from: Uint32Array.from(links, (link: any) => link[0]),
    to: Uint32Array.from(links, (link: any) => link[1]),
    kind: Uint8Array.from(links, (link: any) => link[2]),
  };
}

function factsByLabel(trace, facts): Map<number, LabelFacts> {
  const byLabel = new Map();
  trace.labels.node.forEach((node, label) => {
    const found = facts[trace.strings.get(node)];
    if (found) byLabel.set(label, found);
  });
  return byLabel;
}
