import { clampView, sameRange } from '../../layout/time-viewport.ts';
import type { TimeRange } from '../../model/trace.ts';
import { useCompareTime } from '../../store/views/compare.ts';
import type { TimeViewport } from '../time/viewport.ts';

function shifted({ startNs, endNs }: TimeRange, byNs: number): TimeRange {
  return { startNs: startNs + byNs, endNs: endNs + byNs };
}

/** The one viewport of both timelines, as seen by a step that begins at `originNs`. It spans the longer step. */
export function linkedViewport(originNs: number, lengthNs: number): TimeViewport {
  const whole = { startNs: 0, endNs: lengthNs };
  const shared = clampView(whole, whole);
  const home = shifted(shared, originNs);
  return {
    extent: home,
    home,
    get: () => shifted(clampView(useCompareTime.getState().viewport ?? shared, shared), originNs),
    set: (view) => useCompareTime.setState({ viewport: sameRange(view, home) ? null : shifted(view, -originNs) }),
    subscribe: (listener) => useCompareTime.subscribe(listener),
  };
}
