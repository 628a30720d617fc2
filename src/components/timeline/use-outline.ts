import { useMemo } from 'react';
import type { Target } from '../../engine/context.ts';
import type { TimelineOutline } from '../../layout/timeline/outline.ts';
import { REREAD_EVENTS } from '../../model/limits.ts';
import { isPainted, useSession } from '../../store/session.ts';
import { useQuery } from '../../store/use-query.ts';
import { useTimeline } from '../../store/views/timeline.ts';

/** Whether a detail that needs a second reading of the file is on: by the user's choice, else by the trace's size. */
export function useDetailShown(
  detail: 'arrows' | 'phases' | 'memory',
  outline: TimelineOutline | null | undefined,
): boolean {
  return useTimeline((state) => state[detail]) ?? (outline?.eventCount ?? Infinity) <= REREAD_EVENTS;
}

/** `undefined` while it is on its way; `null` without a trace. Memory tracks join it after the first paint. */
export function useOutline(target: Target): TimelineOutline | null | undefined {
  const withMirrors = useTimeline((state) => state.mirrors);
  const outline = useQuery('timelineOutline', { withMirrors }, target).data;
  const painted = useSession(isPainted);
  const withMemory = useDetailShown('memory', outline) && painted && outline;
  const memory = useQuery('timelineMemory', withMemory ? null : undefined, target).data;
  return useMemo(
    () => (outline && memory?.length ? { ...outline, counters: outline.counters.concat(memory) } : outline),
    [outline, memory],
  );
}

export function useHasPhases(target: Target, outline: TimelineOutline): boolean {
  const painted = useSession(isPainted);
  const wanted = useDetailShown('phases', outline) && painted;
  return useQuery('timelineHasPhases', wanted ? null : undefined, target).data ?? false;
}
