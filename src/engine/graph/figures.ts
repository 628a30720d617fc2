import { formatBytes, formatDuration } from '../../model/units.ts';
import type { MetricInfo } from './metrics.ts';

/** A node that the trace has no record of did not therefore take no time. */
export function formatMeasured(timeNs: number): string {
  return timeNs === 0 ? '–' : formatDuration(timeNs);
}

/** Empty without a metric. */
export function formatFigure(metric: MetricInfo | null, value: number): string {
  if (!metric) return '';
  if (metric.key === 'measured') return formatMeasured(value);
  if (metric.kind === 'bytes') return formatBytes(value);
  return `${metric.kind === 'change' && value > 0 ? '+' : ''}${formatDuration(value)}`;
}

/** A device's name without the parts that every device of one process shares. Other names stay as they are. */
export function shortName(name: string): string {
  return name.replace(/^\/job:localhost\/replica:0\/task:0|\/replica:0|device:/g, '').replace(/^\/(?!job:)/, '');
}
