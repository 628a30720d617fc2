import type { Target } from '../../engine/context.ts';
import { useSearchCursor } from '../../store/search-cursor.ts';
import { useQuery } from '../../store/use-query.ts';
import { useTimeline } from '../../store/views/timeline.ts';
import type { TimeViewport } from '../time/viewport.ts';
import type { Picker } from './use-picker.ts';

/** Counts the search's matches in the search box, and steps through them in order of time. */
export function useMatches(
  target: Target,
  search: string,
  { placed, pick }: Picker,
  viewport: TimeViewport,
  enabled: boolean,
): void {
  const withMirrors = useTimeline((state) => state.mirrors);
  const asked = enabled && search.trim() !== '';
  const matches = useQuery(
    'timelineMatches',
    asked ? { search, withMirrors, event: placed?.event ?? -1 } : undefined,
    target,
  ).data;
  const step = (direction: 1 | -1): void =>
    pick((from) => ({
      to: 'match',
      search,
      withMirrors,
      direction,
      event: from?.event ?? -1,
      startNs: from?.startNs ?? (direction > 0 ? viewport.get().startNs : viewport.get().endNs),
    }));
  useSearchCursor({ count: matches?.count ?? null, position: matches?.position ?? null, step }, enabled);
}
