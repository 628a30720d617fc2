import type { MemorySource } from '../../analysis/memory/allocators.ts';
import type { AllocatorInfo, LivePage, TensorPage } from '../../engine/queries/memory.ts';
import { formatBytes, formatDuration, formatPercent, plural } from '../../model/units.ts';
import type { Fact } from '../ui/Facts.tsx';

export const SOURCES: Record<MemorySource, { title: string; peakTitle: string; definition: string }> = {
  exact: {
    title: 'Exact',
    peakTitle: 'Peak',
    definition: 'Replayed from the record of each allocation and free in the trace.',
  },
  sampled: {
    title: 'Sampled',
    peakTitle: 'Peak, sampled',
    definition:
      "The file has no allocation records. The curve is the allocator's own readings, which miss spikes between them; the tensors listed are estimated from their lifetimes.",
  },
  estimate: {
    title: 'Estimate',
    peakTitle: 'Peak, estimated',
    definition:
      "The file has no allocation records. Each tensor is taken to live from its producer's start to its last consumer's end; scratch space is missed.",
  },
};

/** One digit more than usual: at three, 100.8 and 299.6 would read as 101 + 300 = 400. */
function formatAddend(bytes: number): string {
  if (!Number.isFinite(bytes)) return formatBytes(bytes);
  const [, unit] = formatBytes(bytes).split(' ');
  const scaled = bytes / 1024 ** Math.max(0, 'BKMGT'.indexOf(unit[0]));
  return `${Number(scaled.toPrecision(4))} ${unit}`;
}

export function levelFigures(allocator: AllocatorInfo, level: LivePage['level']): (Fact & { value: string })[] {
  const { peak, source, limitBytes, readingAbovePeakBytes } = allocator;
  const figures = [
    {
      label: SOURCES[source].peakTitle,
      value: formatAddend(peak.totalBytes),
      definition: `The most that ${allocator.key} held at once, first at ${formatDuration(peak.timeNs)}. ${SOURCES[source].definition}`,
    },
    level.timeNs !== peak.timeNs && {
      label: `At ${formatDuration(level.timeNs)}`,
      value: formatAddend(level.totalBytes),
      definition: 'What the allocator held at the picked instant.',
    },
    level.earlierBytes > 0 && {
      label: 'Newly allocated',
      value: formatAddend(level.stepBytes),
      definition: 'Allocated within the step or trace, and live at that instant. The table lists it.',
    },
    level.earlierBytes > 0 && {
      label: 'Held from before',
      value: formatAddend(level.earlierBytes),
      definition:
        "Held since before the step or trace: variables, constants, feeds and what earlier steps left. Inferred from the allocator's own readings, as a lower bound.",
    },
    readingAbovePeakBytes !== null && {
      label: 'Highest reading',
      value: formatAddend(readingAbovePeakBytes),
      definition:
        'The most that the allocator itself reported. It is above the peak because some allocations, such as those of received tensors, leave no record.',
    },
    limitBytes !== null && {
      label: `Of ${formatBytes(limitBytes)}`,
      value: formatPercent(peak.totalBytes / limitBytes),
      definition: "The peak, as a share of the allocator's limit.",
    },
  ];
  return figures.filter((figure) => figure !== false);
}

/** The sum that ties the table to the curve. */
export function liveSum({ level, rowCount, liveCount, listedBytes }: LivePage): string {
  const { stepBytes, earlierBytes, unexplainedBytes, totalBytes } = level;
  const terms = [
    `${formatAddend(listedBytes)} in ${plural(rowCount, 'buffer')}`,
    rowCount < liveCount && `+ ${formatAddend(stepBytes - unexplainedBytes - listedBytes)} filtered out`,
    unexplainedBytes > 0 && `+ ${formatAddend(unexplainedBytes)} not attributed`,
    unexplainedBytes < 0 && `− ${formatAddend(-unexplainedBytes)} overestimated`,
    earlierBytes > 0 && `+ ${formatAddend(earlierBytes)} from before`,
  ].filter(Boolean);
  return terms.length > 1 ? `${terms.join(' ')} = ${formatAddend(totalBytes)}` : terms.join('');
}

export function tensorSum({ rowCount, bytesBy, paddingBytes }: TensorPage): string {
  const parts = [
    [bytesBy.new, 'new'],
    [paddingBytes, 'padding'],
    [bytesBy.shared, 'shared'],
    [bytesBy.untraced, 'existing'],
    [bytesBy.unknown, 'unknown'],
  ] as const;
  const sizes = parts.flatMap(([bytes, kind]) => (bytes > 0 ? `${formatBytes(bytes)} ${kind}` : []));
  return `${plural(rowCount, 'tensor')}${sizes.length > 0 ? `, not all live at once: ${sizes.join(', ')}` : ''}`;
}
