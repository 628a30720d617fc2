import { Column } from '../../model/columns.ts';
import { CONTROL_PORT, type Costs } from '../../model/graph.ts';
import { StringTable } from '../../model/strings.ts';
import { dtypeName, formatShape } from '../../model/tensors.ts';
import { CostGraphDef_Node_OutputInfoSchema } from '../../proto/gen/cost_graph_pb.ts';
import { tagOf, WireType, type Cursor } from '../wire/cursor.ts';
import { internField } from '../wire/intern-field.ts';
import { distinctDecoder } from './decode.ts';
import { OutputList } from './lists.ts';

const NAME = tagOf(1, WireType.Bytes);
const DEVICE = tagOf(2, WireType.Bytes);
const ID = tagOf(3, WireType.Varint);
const INPUT = tagOf(4, WireType.Bytes);
const OUTPUT = tagOf(5, WireType.Bytes);
const CONTROL = tagOf(8, WireType.Varint);
const PACKED_CONTROLS = tagOf(8, WireType.Bytes);
const PRECEDING_NODE = tagOf(1, WireType.Varint);
const PRECEDING_PORT = tagOf(2, WireType.Varint);

/** The numbers of a node's other varint fields. */
const Field = {
  Temporary: 6,
  IsFinal: 7,
  ComputeCost: 9,
  HostTemporary: 10,
  DeviceTemporary: 11,
  Persistent: 12,
  ComputeTime: 14,
  MemoryTime: 15,
  DevicePersistent: 16,
  Inaccurate: 17,
} as const;

/** The nodes of a CostGraphDef as columns, with their inputs still as ids. */
export class CostTable {
  readonly strings = new StringTable();
  readonly name: Uint32Array;
  readonly device: Uint32Array;
  readonly costs: Costs;
  readonly outputs = new OutputList();
  readonly inputs = {
    consumer: new Column(Uint32Array),
    producerId: new Column(Int32Array),
    fromPort: new Column(Int32Array),
    toPort: new Column(Int32Array),
  };
  /** By node. */
  readonly dataInputCount: Uint32Array;
  private count = 0;
  private readonly varints = new Float64Array(Field.Inaccurate + 1);
  private readonly readOutput = distinctDecoder(CostGraphDef_Node_OutputInfoSchema, (output) => ({
    bytes: Math.max(Number(output.size), -1),
    dtype: this.strings.internText(dtypeName(output.dtype)),
    shape: this.strings.internText(formatShape(output.shape)),
    aliasPort: output.aliasInputPort >= 0 && output.aliasInputPort < 2 ** 31 ? Number(output.aliasInputPort) : -1,
  }));

  constructor(nodeCount: number) {
    this.name = new Uint32Array(nodeCount);
    this.device = new Uint32Array(nodeCount);
    this.dataInputCount = new Uint32Array(nodeCount);
    this.costs = {
      computeCostUs: new Float64Array(nodeCount),
      computeTimeUs: new Float64Array(nodeCount),
      memoryTimeUs: new Float64Array(nodeCount),
      temporaryBytes: new Float64Array(nodeCount),
      persistentBytes: new Float64Array(nodeCount),
      inaccurate: new Uint8Array(nodeCount),
      isFinal: new Uint8Array(nodeCount),
      id: new Int32Array(nodeCount),
      aggregated: [],
    };
  }

  scanNode(cursor: Cursor, end: number): void {
    const { varints, strings, count: node } = this;
    varints.fill(0);
    while (cursor.pos < end) {
      const tag = cursor.uint();
      if (tag === NAME) this.name[node] = internField(cursor, end, strings);
      else if (tag === DEVICE) this.device[node] = internField(cursor, end, strings);
      else if (tag === ID) this.costs.id[node] = cursor.int32();
      else if (tag === INPUT) this.scanInput(cursor, cursor.payloadEnd(end));
      else if (tag === OUTPUT) {
        const { bytes, dtype, shape, aliasPort } = this.readOutput(cursor, cursor.payloadEnd(end));
        this.outputs.add(bytes, dtype, shape, aliasPort);
      } else if (tag === CONTROL) this.addInput(cursor.int32(), CONTROL_PORT, CONTROL_PORT);
      else if (tag === PACKED_CONTROLS) {
        const listEnd = cursor.payloadEnd(end);
        while (cursor.pos < listEnd) this.addInput(cursor.int32(), CONTROL_PORT, CONTROL_PORT);
      } else if ((tag & 7) === WireType.Varint && tag >= 8 && tag < varints.length * 8) {
        varints[tag >> 3] = cursor.int64();
      } else cursor.skip(tag, end);
    }
    if (cursor.pos > end) throw cursor.damaged();
    this.endNode();
  }

  private scanInput(cursor: Cursor, end: number): void {
    let producerId = 0;
    let port = 0;
    while (cursor.pos < end) {
      const tag = cursor.uint();
      if (tag === PRECEDING_NODE) producerId = cursor.int32();
      else if (tag === PRECEDING_PORT) port = cursor.int32();
      else cursor.skip(tag, end);
    }
    this.addInput(producerId, port, this.dataInputCount[this.count]++);
  }

  private addInput(producerId: number, fromPort: number, toPort: number): void {
    this.inputs.consumer.push(this.count);
    this.inputs.producerId.push(producerId);
    this.inputs.fromPort.push(fromPort);
    this.inputs.toPort.push(toPort);
  }

  private endNode(): void {
    const { costs, varints } = this;
    const node = this.count++;
    costs.computeCostUs[node] = varints[Field.ComputeCost];
    costs.computeTimeUs[node] = varints[Field.ComputeTime];
    costs.memoryTimeUs[node] = varints[Field.MemoryTime];
    // Old files have only the deprecated fields.
    costs.temporaryBytes[node] =
      varints[Field.Temporary] || varints[Field.HostTemporary] + varints[Field.DeviceTemporary];
    costs.persistentBytes[node] = varints[Field.Persistent] || varints[Field.DevicePersistent];
    costs.inaccurate[node] = varints[Field.Inaccurate] === 0 ? 0 : 1;
    costs.isFinal[node] = varints[Field.IsFinal] === 0 ? 0 : 1;
    this.outputs.endNode();
  }
}
