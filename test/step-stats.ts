import { readStepStats } from '../src/formats/step-stats/read.ts';
import { memorySource, wholeSpan } from '../src/model/source.ts';
import { StepStatsSchema } from '../src/proto/gen/step_stats_pb.ts';
import { listening } from './trace-view.ts';
import { encode } from './wire.ts';

export const EPOCH_MICROS = 1_798_907_624_000_000n;
export const LOCAL = '/job:localhost/replica:0/task:0';

/** A synthetic NodeExecStats. Times are microseconds from `EPOCH_MICROS`. */
export function record(nodeName, startMicros, micros, timelineLabel = '', more = {}) {
  const allStartMicros = EPOCH_MICROS + BigInt(startMicros);
  return { nodeName, allStartMicros, allEndRelMicros: BigInt(micros), timelineLabel, ...more };
}

/** An executor's record of `node = call`. */
export const ran = (node, call, startMicros, micros, more = {}) =>
  record(node, startMicros, micros, `${node} = ${call}`, more);

/** From `[device name, records]` pairs. */
export const stepStatsBytes = (...entries) =>
  encode(StepStatsSchema, { devStats: entries.map(([device, nodeStats]) => ({ device, nodeStats })) });

export async function readBytes(bytes: Uint8Array, context = listening()) {
  const source = memorySource(bytes);
  return (await readStepStats(source, [wholeSpan(source)], context))!;
}

export const stepStatsOf = (...entries) => readBytes(stepStatsBytes(...entries));
