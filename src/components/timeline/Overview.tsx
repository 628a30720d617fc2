import { useEffect, useRef, type PointerEvent, type ReactNode } from 'react';
import { clampView, lengthOf, shareAt, timeAt } from '../../layout/time-viewport.ts';
import type { TimeRange } from '../../model/trace.ts';
import { formatInstant } from '../../render/time-axis.ts';
import { drawOverview } from '../../render/timeline/overview.ts';
import { isPainted, useSession } from '../../store/session.ts';
import { useQuery } from '../../store/use-query.ts';
import { glideTo, type TimeViewport } from '../time/viewport.ts';
import { Term } from '../ui/overlays.tsx';
import { useCanvas } from '../ui/use-canvas.ts';
import { useTheme } from '../ui/use-theme.ts';
import styles from './timeline.module.css';

const DEFINITION =
  'How much of this work runs at once, over the whole trace. Drag to choose what is shown, drag the frame to move it, and double-click to see everything.';
const GRIP_CSS_PX = 5;

/** What a drag does: it moves the frame, or stretches one from a fixed time. */
type Grip = { kind: 'move'; heldNs: number } | { kind: 'edge' | 'new'; fixedNs: number };

/** The whole trace in a strip, with the view framed in it. */
export function Overview({ viewport }: { viewport: TimeViewport }): ReactNode {
  const { extent } = viewport;
  const theme = useTheme();
  const bands = useQuery('timelineOverview', useSession(isPainted) ? null : undefined).data ?? [];
  const drag = useRef<{ grip: Grip; fromX: number; moved: boolean }>(null);
  const { ref, size, repaint } = useCanvas((context, { widthCssPx, heightCssPx }) => {
    const view = viewport.get();
    const levels = bands.map((band) => band.levels);
    drawOverview(context, { view: extent, widthCssPx, theme }, heightCssPx, levels, view);
    const [from, to] = [view.startNs, view.endNs].map((ns) => formatInstant(ns, lengthOf(view) / 100, view.endNs));
    context.canvas.ariaLabel = `Overview. The view is from ${from} to ${to}.`;
  });
  useEffect(() => viewport.subscribe(repaint), [viewport, repaint]);

  const timeOf = ({ clientX, currentTarget }: PointerEvent): number =>
    timeAt(extent, Math.max(0, Math.min((clientX - currentTarget.getBoundingClientRect().left) / size.widthCssPx, 1)));
  const viewFrom = (startNs: number): TimeRange =>
    clampView({ startNs, endNs: startNs + lengthOf(viewport.get()) }, extent);
  const gripAt = (timeNs: number): Grip => {
    const view = viewport.get();
    const gripNs = (GRIP_CSS_PX * lengthOf(extent)) / size.widthCssPx;
    const outside = timeNs < view.startNs - gripNs || timeNs > view.endNs + gripNs;
    if (outside || lengthOf(view) >= lengthOf(extent)) return { kind: 'new', fixedNs: timeNs };
    const nearEdge = Math.min(timeNs - view.startNs, view.endNs - timeNs) < gripNs && lengthOf(view) > 3 * gripNs;
    if (nearEdge) return { kind: 'edge', fixedNs: shareAt(view, timeNs) < 0.5 ? view.endNs : view.startNs };
    return { kind: 'move', heldNs: timeNs - view.startNs };
  };

  const onPointerDown = (event: PointerEvent): void => {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    drag.current = { grip: gripAt(timeOf(event)), fromX: event.clientX, moved: false };
  };
  const onPointerMove = (event: PointerEvent<HTMLElement>): void => {
    const timeNs = timeOf(event);
    const grip = drag.current?.grip ?? gripAt(timeNs);
    event.currentTarget.dataset.grip = grip.kind;
    if (!drag.current || (!drag.current.moved && Math.abs(event.clientX - drag.current.fromX) < GRIP_CSS_PX)) return;
    drag.current.moved = true;
    if (grip.kind === 'move') return viewport.set(viewFrom(timeNs - grip.heldNs));
    viewport.set(clampView({ startNs: Math.min(grip.fixedNs, timeNs), endNs: Math.max(grip.fixedNs, timeNs) }, extent));
  };
  const onPointerUp = (event: PointerEvent): void => {
    if (drag.current?.moved === false) viewport.set(viewFrom(timeOf(event) - lengthOf(viewport.get()) / 2));
  };

  return (
    <div className={styles.overview}>
      <div>
        {bands.map(({ title }) => (
          <Term key={title} definition={DEFINITION}>
            {title}
          </Term>
        ))}
      </div>
      <canvas
        ref={ref}
        role="img"
        aria-label="Overview"
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerUp={onPointerUp}
        onLostPointerCapture={() => (drag.current = null)}
        onDoubleClick={() => glideTo(viewport, extent)}
      />
    </div>
  );
}
