import { deviation, mean } from 'd3-array';

/** TensorFlow waits for 100 gaps, and until then would call every pipeline input-bound. */
export const GAPS_FOR_VERDICT = 10;
const GAPS_FOR_AUTOTUNER = 100;

/** The consumer's usual time between requests; `null` with too few gaps to tell. */
export function consumerGapNs(gapsNs: readonly number[]): number | null {
  if (gapsNs.length < GAPS_FOR_VERDICT) return null;
  const outlierNs = (mean(gapsNs) ?? 0) + 2 * (deviation(gapsNs) ?? 0);
  return mean(gapsNs.filter((gapNs) => gapNs <= outlierNs)) ?? null;
}

/** The time per element that the stage-based autotuner aims for. */
export function autotunerTargetNs(gapsNs: readonly number[]): number {
  return gapsNs.length < GAPS_FOR_AUTOTUNER ? 0 : (consumerGapNs(gapsNs) ?? 0);
}
