import type { TraceBuilder } from '../../model/trace-builder.ts';
import type { PlaneSite } from './plane-devices.ts';
import { AGGREGATED, type Line } from './scan.ts';

export interface Alignment {
  originNs: bigint;
  aggregatedCount: number;
}

/** Makes every start count from one origin, which it returns in epoch nanoseconds where the file has a wall clock. */
export function alignLines(builder: TraceBuilder, lines: Line[], sites: Map<Line['plane'], PlaneSite>): Alignment {
  const timestampOf = ({ plane, timestampNs }: Line): bigint => {
    const profileStartNs = sites.get(plane)?.profileStartNs ?? 0n;
    // Older files have epoch timestamps; newer ones count from the start of the profile.
    return timestampNs < profileStartNs / 2n ? profileStartNs + timestampNs : timestampNs;
  };
  const timestamps = lines.map(timestampOf);
  const originNs = typicalTimestamp(lines, timestamps);

  const { lane, startNs } = builder;
  let firstNs = Infinity;
  let aggregatedCount = 0;
  lines.forEach(({ firstRecord, endRecord }, index) => {
    const shiftNs = Number(timestamps[index] - originNs);
    for (let record = firstRecord; record < endRecord; record++) {
      startNs[record] += shiftNs;
      if (lane[record] === AGGREGATED) aggregatedCount++;
      else if (startNs[record] < firstNs) firstNs = startNs[record];
    }
  });
  if (aggregatedCount > 0) {
    for (let record = 0; record < builder.count; record++) {
      if (lane[record] === AGGREGATED) startNs[record] = firstNs === Infinity ? 0 : firstNs;
    }
  }
  return { originNs, aggregatedCount };
}

/** That of the median event's line: an origin from a corrupt line would cost all the others their precision. */
function typicalTimestamp(lines: Line[], timestamps: bigint[]): bigint {
  const order = lines.map((_, index) => index).sort((a, b) => Number(timestamps[a] - timestamps[b]));
  let remaining = lines[lines.length - 1].endRecord / 2;
  return timestamps[order.find((index) => (remaining -= lines[index].endRecord - lines[index].firstRecord) < 0) ?? 0];
}
