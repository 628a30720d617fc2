import { easeCubicOut } from 'd3-ease';
import { useMemo } from 'react';
import { clampView, lengthOf, sameRange } from '../../layout/time-viewport.ts';
import type { TimeRange } from '../../model/trace.ts';
import { useFocus } from '../../store/focus.ts';
import { prefersReducedMotion } from '../../store/theme.ts';

/** The stretch of time on screen. It changes on every frame of a gesture, so canvases follow it and React does not. */
export interface TimeViewport {
  /** The view stays inside it. */
  extent: TimeRange;
  /** The view before any zoom: the chosen step, or everything. */
  home: TimeRange;
  get(): TimeRange;
  set(view: TimeRange): void;
  /** Returns a function that unsubscribes. */
  subscribe(listener: () => void): () => void;
}

const GLIDE_MS = 200;

/** The page's one viewport, which every view of time shares and the link holds. */
export function useTimeViewport(spanNs: number, step: TimeRange | null = null): TimeViewport {
  const { startNs, endNs } = step ?? { startNs: 0, endNs: spanNs };
  return useMemo(() => {
    const whole = { startNs: Math.min(0, startNs), endNs: Math.max(spanNs, endNs) };
    const extent = clampView(whole, whole);
    const home = clampView({ startNs, endNs }, extent);
    return {
      extent,
      home,
      get: () => clampView(useFocus.getState().viewport ?? home, extent),
      set: (view) => useFocus.setState({ viewport: sameRange(view, home) ? null : view }),
      subscribe: (listener) =>
        useFocus.subscribe((now, before) => {
          if (now.viewport !== before.viewport) listener();
        }),
    };
  }, [spanNs, startNs, endNs]);
}

/** Moves the view smoothly, so that the user keeps their place. Any other change of the view ends the move. */
export function glideTo(viewport: TimeViewport, to: TimeRange): void {
  const from = viewport.get();
  if (sameRange(from, to)) return;
  if (prefersReducedMotion()) return viewport.set(to);
  const beganMs = performance.now();
  let latest = from;
  requestAnimationFrame(function advance() {
    if (!sameRange(viewport.get(), latest)) return;
    const progress = (performance.now() - beganMs) / GLIDE_MS;
    if (progress >= 1) return viewport.set(to);
    viewport.set(viewBetween(from, to, easeCubicOut(progress)));
    latest = viewport.get();
    requestAnimationFrame(advance);
  });
}

/** The length changes by a constant factor, which looks even over many orders of magnitude. */
function viewBetween(from: TimeRange, to: TimeRange, progress: number): TimeRange {
  const factor = lengthOf(to) / lengthOf(from);
  const lengthNs = lengthOf(from) * factor ** progress;
  const travelled = Math.abs(factor - 1) < 1e-3 ? progress : (factor ** progress - 1) / (factor - 1);
  const startNs = from.startNs + (to.startNs - from.startNs) * travelled;
  return { startNs, endNs: startNs + lengthNs };
}
