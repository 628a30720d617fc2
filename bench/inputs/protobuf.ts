import { randomLcg, randomLogNormal } from 'd3-random';
import { DataType } from '../../src/proto/gen/tensor_pb.ts';
import { ProtoWriter } from './proto-writer.ts';
import {
  deviceName,
  EPOCH_US,
  LANES_PER_DEVICE,
  makeNodes,
  runsOf,
  tensorBytes,
  type OpNode,
  type OpRun,
  type Workload,
} from './workload.ts';

const ALLOCATOR = 'mklcpu';
const HEAP_ADDRESS = 94_748_545_000_000;
const Stat = { id: 1, _src: 2, source: 3 };

/** With a label, outputs, and an allocation and a free for each output, as the executor records at FULL_TRACE. */
export function* stepStats(workload: Workload): Generator<Uint8Array> {
  const nodes = makeNodes(workload);
  const labels = nodes.map(({ name, op, inputs }) => `${name} = ${op}(${inputs.map((i) => nodes[i].name).join(', ')})`);
  const out = new ProtoWriter();
  for (let firstLane = 0; firstLane < workload.lanes; firstLane += LANES_PER_DEVICE) {
    out.message(1, () => {
      out.text(1, deviceName(firstLane / LANES_PER_DEVICE));
      for (const run of runsOf(workload, firstLane, firstLane + LANES_PER_DEVICE)) {
        out.message(2, () => writeRecord(out, run, nodes[run.node], labels[run.node]));
      }
    });
    yield out.take();
  }
}

function writeRecord(out: ProtoWriter, run: OpRun, { name, outputs }: OpNode, label: string): void {
  const { durationUs } = run;
  const startUs = EPOCH_US + run.startUs;
  const sizes = outputs.map(tensorBytes);
  const totalBytes = sizes.reduce((sum, size) => sum + size);
  out.text(1, name).number(2, startUs).number(4, durationUs).number(5, durationUs);
  out.message(6, () => {
    out.text(1, ALLOCATOR).number(2, totalBytes).number(3, totalBytes).number(4, totalBytes);
    for (const size of sizes) out.message(6, () => out.number(1, startUs).number(2, size));
    const freedUs = startUs + durationUs + 100 + 50 * (run.node % 97);
    for (const size of sizes) out.message(6, () => out.number(1, freedUs).number(2, -size));
  });
  outputs.forEach((shape, slot) => {
    const address = HEAP_ADDRESS + (2 * run.node + slot) * 2 ** 20;
    const writeAllocation = (): unknown =>
      out
        .number(1, sizes[slot])
        .number(2, sizes[slot])
        .text(3, ALLOCATOR)
        .number(4, 1 + slot)
        .number(6, address);
    const writeTensor = (): unknown => out.number(1, DataType.DT_FLOAT).shape(2, shape).message(4, writeAllocation);
    out.message(7, () => out.number(1, slot).message(3, writeTensor));
  });
  const startNs = BigInt(startUs) * 1000n;
  out.text(8, label).number(9, startUs - 3);
  out
    .number(13, startNs)
    .number(14, 200)
    .number(15, durationUs * 1000 - 200)
    .number(16, durationUs * 1000);
  out.number(17, startNs - 3000n);
}

/** One host plane, with a thread for each lane. */
export function* xspace(workload: Workload): Generator<Uint8Array> {
  // The plane's length comes before it, so it is made twice and never held whole.
  let planeBytes = 0;
  for (const piece of hostPlane(workload)) planeBytes += piece.length;
  yield new ProtoWriter().header(1, planeBytes).take();
  yield* hostPlane(workload);
}

function* hostPlane(workload: Workload): Generator<Uint8Array> {
  const out = new ProtoWriter().text(2, '/host:CPU');
  for (let lane = 0; lane < workload.lanes; lane++) {
    out.message(3, () => {
      out.number(1, 20_000 + lane).text(2, `tf_Compute/${20_000 + lane}`);
      for (const { node, startUs, durationUs } of runsOf(workload, lane, lane + 1)) {
        out.message(4, () => {
          out
            .number(1, node + 1)
            .number(2, startUs * 1e6)
            .number(3, durationUs * 1e6);
          out.message(4, () => out.number(1, Stat.id).number(4, 1e15 + node));
          out.message(4, () => out.number(1, Stat._src).number(7, Stat.source));
        });
      }
    });
    yield out.take();
  }
  makeNodes(workload).forEach(({ name, op }, node) => {
    const writeMetadata = (): unknown =>
      out
        .number(1, node + 1)
        .text(2, `${name}:${op}`)
        .text(4, op);
    out.message(4, () => out.number(1, node + 1).message(2, writeMetadata));
  });
  for (const [name, id] of Object.entries(Stat)) {
    out.message(5, () => out.number(1, id).message(2, () => out.number(1, id).text(2, name)));
  }
  yield out.take();
}

export function* costGraph(workload: Pick<Workload, 'nodes' | 'seed'>): Generator<Uint8Array> {
  const costUs = randomLogNormal.source(randomLcg(workload.seed))(3, 1.5);
  const out = new ProtoWriter();
  out.message(1, () => out.text(1, '_SOURCE'));
  out.message(1, () => out.text(1, '_SINK').number(3, 1));
  const firstId = 2;
  makeNodes({ ...workload, nodes: workload.nodes - firstId }).forEach(({ name, inputs, outputs }, node) => {
    out.message(1, () => {
      out
        .text(1, name)
        .text(2, deviceName(0))
        .number(3, firstId + node);
      for (const input of inputs) out.message(4, () => out.number(1, firstId + input));
      for (const shape of outputs) {
        out.message(5, () =>
          out.number(1, tensorBytes(shape)).number(2, -1).shape(3, shape).number(4, DataType.DT_FLOAT),
        );
      }
      out.number(9, Math.ceil(costUs()));
    });
  });
  yield out.take();
}
