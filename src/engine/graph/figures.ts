import { formatBytes, formatDuration } from '../../model/units.ts';
import type { MetricInfo } from './metrics.ts';

/** Empty without a metric. */
export function formatFigure(metric: MetricInfo | null, value: number): string {
  if (!metric) return '';
  if (metric.kind === 'bytes') return formatBytes(value);
  return `${metric.kind === 'change' && value > 0 ? '+' : ''}${formatDuration(value)}`;
}
