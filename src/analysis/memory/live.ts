import { Column } from '../../model/columns.ts';
import type { StringId } from '../../model/strings.ts';
import type { OutputTensors } from '../../model/trace-details.ts';
import { nodeIdOf, type TimeRange, type Trace } from '../../model/trace.ts';
import { memoryAt, stepStartNs, type AllocatorMemory, type MemoryLevel } from './allocators.ts';
import type { Buffers } from './buffers.ts';

/** What holds an allocator's memory at one instant. The buffers and `unexplainedBytes` add up to `stepBytes`. */
export interface LiveSet extends MemoryLevel {
  /** Those allocated within the step, as indexes into the allocator's buffers. */
  buffers: Uint32Array;
  /** 0 with an exact source. Otherwise the curve less the estimated buffers; negative where they overestimate. */
  unexplainedBytes: number;
}

export function liveSet(allocator: AllocatorMemory, window: TimeRange | null, timeNs: number): LiveSet {
  const { count, startNs, endNs, bytes } = allocator.buffers;
  const firstNs = allocator.source === 'sampled' ? -Infinity : stepStartNs(window);
  const live = new Column(Uint32Array);
  let liveBytes = 0;
  for (let buffer = 0; buffer < count; buffer++) {
    if (startNs[buffer] < firstNs || startNs[buffer] > timeNs || endNs[buffer] <= timeNs) continue;
    live.push(buffer);
    liveBytes += bytes[buffer];
  }
  const level = memoryAt(allocator, window, timeNs);
  return { ...level, buffers: live.finish(), unexplainedBytes: level.stepBytes - liveBytes };
}

/** The node that allocated a buffer; 0, the empty string, when the file does not say. */
export function producerOf(trace: Trace, outputs: OutputTensors, buffers: Buffers, buffer: number): StringId {
  if (buffers.output[buffer] >= 0) return outputs.node[buffers.output[buffer]];
  return buffers.event[buffer] >= 0 ? nodeIdOf(trace, buffers.event[buffer]) : 0;
}
