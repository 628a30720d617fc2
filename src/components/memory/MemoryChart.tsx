import { useEffect, type ReactNode } from 'react';
import { firstAbove } from '../../analysis/window.ts';
import type { AllocatorInfo, MemoryOutline } from '../../engine/queries/memory.ts';
import { bucketsAround, bucketsServe, lengthOf, revealInView } from '../../layout/time-viewport.ts';
import type { CounterBuckets } from '../../layout/timeline/counter-buckets.ts';
import type { TimeRange } from '../../model/trace.ts';
import { formatBytes } from '../../model/units.ts';
import { drawMemory, memoryTracks, type MemoryTrack } from '../../render/memory.ts';
import { formatInstant } from '../../render/time-axis.ts';
import { useCommands } from '../../store/commands.ts';
import { ask } from '../../store/engine.ts';
import { useFocus } from '../../store/focus.ts';
import { attempt } from '../../store/notices.ts';
import { useTarget } from '../../store/use-query.ts';
import { useMemoryView } from '../../store/views/memory.ts';
import { useTimeGestures, type TimePoint } from '../time/gestures.ts';
import { useTimeKeys } from '../time/keys.ts';
import { useTile } from '../time/use-tile.ts';
import { glideTo, useTimeViewport } from '../time/viewport.ts';
import { hideHoverCard, showHoverCard } from '../ui/hover-card.ts';
import { useCanvas } from '../ui/use-canvas.ts';
import { useTheme } from '../ui/use-theme.ts';
import styles from './memory.module.css';

interface MemoryChartProps {
  outline: MemoryOutline;
  allocator: AllocatorInfo;
  instantNs: number;
  lifetime: TimeRange | null;
}

function levelIn({ timeNs, last }: CounterBuckets, atNs: number): number {
  return last[Math.max(firstAbove(timeNs, atNs) - 1, 0)];
}

/** The allocators' curves on the shared time axis. A click picks the instant whose tensors are listed. */
export function MemoryChart({ outline, allocator, instantNs, lifetime }: MemoryChartProps): ReactNode {
  const target = useTarget();
  const theme = useTheme();
  const range = useFocus((focus) => focus.range);
  const viewport = useTimeViewport(outline.spanNs, outline.window);
  const tile = useTile('memoryCurves', target);
  const { ref, size, repaint } = useCanvas((context, { widthCssPx, heightCssPx }) => {
    const view = viewport.get();
    const tracks = memoryTracks(outline.allocators, allocator.key, heightCssPx);
    const keys = tracks.map((track) => track.allocator.key);
    const fetched = tile.latest();
    const serves =
      fetched &&
      bucketsServe(fetched.params.range, view, widthCssPx) &&
      keys.every((key) => fetched.params.keys.includes(key));
    if (!serves) tile.request({ keys, range: bucketsAround(view, widthCssPx) });
    drawMemory(
      context,
      { view, widthCssPx, theme },
      { tracks, curves: fetched?.data ?? [], instantNs, lifetime, range },
      heightCssPx,
    );
  });
  useEffect(() => tile.subscribe(repaint), [tile, repaint]);
  useEffect(() => viewport.subscribe(repaint), [viewport, repaint]);
  useEffect(
    () => glideTo(viewport, revealInView(viewport.get(), { startNs: instantNs, endNs: instantNs }, viewport.extent)),
    [viewport, instantNs],
  );

  const pixelNs = (): number => lengthOf(viewport.get()) / size.widthCssPx;
  const trackAt = ({ yCssPx }: TimePoint): MemoryTrack | undefined =>
    memoryTracks(outline.allocators, allocator.key, size.heightCssPx).findLast(({ topCssPx }) => yCssPx >= topCssPx);
  const pickHighest = (within: TimeRange): void =>
    attempt('Could not pick that instant', async () =>
      useMemoryView.setState({
        timeNs: await ask('memoryHighestIn', target, { allocator: allocator.key, range: within }),
      }),
    );
  const stepToChange = (direction: 1 | -1): void =>
    attempt('Could not pick that instant', async () => {
      const timeNs = await ask('memoryNextChange', target, { allocator: allocator.key, timeNs: instantNs, direction });
      if (timeNs !== null) useMemoryView.setState({ timeNs });
    });

  useTimeGestures(ref, viewport, {
    onHover(point) {
      const curves = point && tile.latest()?.data.find(({ key }) => key === trackAt(point)?.allocator.key);
      if (!point || !curves) return hideHoverCard();
      const totalBytes = levelIn(curves.total, point.timeNs);
      const earlierBytes = Math.min(levelIn(curves.earlier, point.timeNs), totalBytes);
      const rows: [string, string][] = [['Held', formatBytes(totalBytes)]];
      if (earlierBytes > 0)
        rows.push(
          ['Newly allocated', formatBytes(totalBytes - earlierBytes)],
          ['Held from before', formatBytes(earlierBytes)],
        );
      showHoverCard(point, { title: curves.key, subtitle: formatInstant(point.timeNs, pixelNs()), rows });
    },
    onClick(point) {
      const track = trackAt(point);
      if (track && !track.chosen) chooseAllocator(track.allocator.key);
      // A spike can be narrower than a pixel, and is still what the user aimed at.
      else pickHighest({ startNs: point.timeNs - pixelNs(), endNs: point.timeNs + pixelNs() });
    },
    onRange(dragged, finished) {
      if (lengthOf(dragged) <= 0) return;
      useFocus.setState({ range: dragged });
      if (finished) pickHighest(dragged);
    },
  });
  useTimeKeys(viewport, ref, instantNs);
  useCommands('Memory', [
    { title: 'Go to the peak', keys: ['P'], run: () => useMemoryView.setState({ timeNs: null }) },
    { title: 'Previous allocation or free', keys: [','], run: () => stepToChange(-1) },
    { title: 'Next allocation or free', keys: ['.'], run: () => stepToChange(1) },
    { title: 'List what is live at an instant', keys: ['Click'] },
    { title: 'Go to the highest point of a range', keys: ['Drag'] },
  ]);

  return (
    <div className={styles.chart}>
      <canvas
        ref={ref}
        tabIndex={0}
        aria-label="Memory over time. Comma and full stop step through the changes; P goes to the peak."
      />
    </div>
  );
}

export function chooseAllocator(key: string): void {
  useMemoryView.setState({ allocator: key, timeNs: null, scope: '' });
}
