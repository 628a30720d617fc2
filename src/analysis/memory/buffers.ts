import { Column, groupByKey, groupItems, indexes } from '../../model/columns.ts';
import { sortByKey } from '../../model/sort.ts';
import { LinkKind, type AllocatorRecords, type EventLinks, type OutputTensors } from '../../model/trace-details.ts';
import type { Trace } from '../../model/trace.ts';

/** Blocks of one allocator's memory. Each is live from its start up to, but not at, its end. */
export interface Buffers {
  count: number;
  /** -Infinity when it was allocated before the trace. */
  startNs: Float64Array;
  /** Infinity when it was not freed within the trace. */
  endNs: Float64Array;
  bytes: Float64Array;
  /** The event that allocated it, or -1. */
  event: Int32Array;
  /** The first tensor to use it, as a row of `OutputTensors`; -1 for scratch space, or when unknown. */
  output: Int32Array;
}

class BufferList {
  readonly startNs = new Column(Float64Array);
  readonly endNs = new Column(Float64Array);
  readonly bytes = new Column(Float64Array);
  readonly event = new Column(Int32Array);
  readonly output = new Column(Int32Array);

  add(startNs: number, endNs: number, bytes: number, event: number, output: number): number {
    this.startNs.push(startNs);
    this.endNs.push(endNs);
    this.bytes.push(bytes);
    this.event.push(event);
    return this.output.push(output);
  }

  finish(): Buffers {
    return {
      count: this.bytes.length,
      startNs: this.startNs.finish(),
      endNs: this.endNs.finish(),
      bytes: this.bytes.finish(),
      event: this.event.finish(),
      output: this.output.finish(),
    };
  }
}

/** Pairs each free with its allocation: by address where known, else by the allocating event and the size. */
export function recordedBuffers(changes: AllocatorRecords['changes']): Buffers {
  const { timeNs, bytes, event, address, output } = changes;
  const byTime = sortByKey(indexes(bytes.length), timeNs);
  // Sorting brings each free next to its candidates, still in time order, without a table of what is open.
  const owner = address.map((known, change) => known || -2 - event[change]);
  const size = bytes.map((signed, change) => (address[change] ? 0 : Math.abs(signed)));
  const order = sortByKey(byTime, owner, size);

  const buffers = new BufferList();
  const open: number[] = [];
  for (let at = 0; at < order.length; at++) {
    const change = order[at];
    if (at > 0 && (owner[change] !== owner[order[at - 1]] || size[change] !== size[order[at - 1]])) open.length = 0;
    if (bytes[change] > 0) {
      open.push(buffers.add(timeNs[change], Infinity, bytes[change], event[change], output[change]));
    } else if (bytes[change] < 0) {
      const buffer = open.pop();
      if (buffer === undefined) buffers.add(-Infinity, timeNs[change], -bytes[change], -1, -1);
      else buffers.endNs.values[buffer] = timeNs[change];
    }
  }
  return buffers.finish();
}

export function sizeOfOutput(outputs: OutputTensors, output: number): number {
  return outputs.allocatedBytes[output] || outputs.requestedBytes[output];
}

/** Where the file does not say, an output owns the longest-lived buffer of its size that its event allocated. */
export function tieOutputs(trace: Trace, buffers: Buffers, outputs: OutputTensors, own: Uint32Array): void {
  const tied = new Uint8Array(outputs.count);
  for (const output of buffers.output) if (output >= 0) tied[output] = 1;
  const byEvent = groupByKey(buffers.event, trace.eventCount);
  for (const output of own) {
    if (tied[output] || outputs.event[output] < 0) continue;
    let best = -1;
    for (const buffer of groupItems(byEvent, outputs.event[output])) {
      if (buffers.output[buffer] >= 0 || buffers.bytes[buffer] !== sizeOfOutput(outputs, output)) continue;
      if (best < 0 || buffers.endNs[buffer] > buffers.endNs[best]) best = buffer;
    }
    if (best >= 0) buffers.output[best] = output;
  }
}

/**
 * Without allocation records: a tensor lives from its producer's start to its last consumer's end, and tensors that
 * overlap at one address are one buffer. Scratch space is missed.
 */
export function estimatedBuffers(trace: Trace, outputs: OutputTensors, own: Uint32Array, links: EventLinks): Buffers {
  const endOf = (event: number): number => trace.startNs[event] + trace.durationNs[event];
  const lastUseNs = trace.startNs.map((_, event) => endOf(event));
  links.kind.forEach((kind, link) => {
    const producer = links.from[link];
    if (kind === LinkKind.Data) lastUseNs[producer] = Math.max(lastUseNs[producer], endOf(links.to[link]));
  });
  const made = own.filter((output) => outputs.event[output] >= 0 && sizeOfOutput(outputs, output) > 0);
  const madeNs = Float64Array.from(outputs.event, (event) => trace.startNs[event]);
  const buffers = new BufferList();
  const bufferAt = new Map<number, number>();
  for (const output of sortByKey(made, madeNs)) {
    const event = outputs.event[output];
    const address = outputs.address[output];
    const shared = address === 0 ? undefined : bufferAt.get(address);
    if (shared !== undefined && buffers.endNs.values[shared] >= madeNs[output]) {
      buffers.endNs.values[shared] = Math.max(buffers.endNs.values[shared], lastUseNs[event]);
    } else {
      bufferAt.set(
        address,
        buffers.add(madeNs[output], lastUseNs[event], sizeOfOutput(outputs, output), event, output),
      );
    }
  }
  return buffers.finish();
}
