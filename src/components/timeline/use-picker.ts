import { useEffect, useRef } from 'react';
import type { Target } from '../../engine/context.ts';
import type { EventRoute } from '../../engine/queries/timeline.ts';
import type { Placement } from '../../layout/timeline/rows.ts';
import type { Selection } from '../../model/selection.ts';
import { ask } from '../../store/engine.ts';
import { attempt } from '../../store/notices.ts';
import { useQuery } from '../../store/use-query.ts';

export interface Picker {
  /** Where the selection is; `null` without one, or when it never ran. It lags a new selection by a moment. */
  placed: Placement | null;
  /** The selection that `placed` belongs to; `null` while that is being looked up. */
  settled: Selection | null;
  /** Selects the event that the route leads to. Keys pressed quickly each start where the last one ended. */
  pick: (routeFrom: (selected: Placement | null) => EventRoute | null) => void;
  /** Acts on the selected event, once the picks before it have landed. */
  withSelected: (act: (selected: Placement | null) => void) => void;
}

/** Selections made in a timeline, which the user is already looking at. */
export const pickedSelections = new WeakSet<Selection>();

export function usePicker(
  target: Target,
  selection: Selection | null,
  onSelect: (selection: Selection) => void,
): Picker {
  const { data: placed = null, pending } = useQuery('timelinePlace', selection ?? undefined, target);
  const cursor = useRef(placed);
  const lastPicked = useRef<Selection>(null);
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    if (!pending && (!selection || selection !== lastPicked.current)) cursor.current = placed;
  }, [placed, pending, selection]);

  function pick(routeFrom: (selected: Placement | null) => EventRoute | null): void {
    const picking = queue.current.then(async () => {
      const route = routeFrom(cursor.current);
      const found = route && (await ask('timelinePick', target, route));
      if (!found) return;
      cursor.current = found.placement;
      lastPicked.current = found.selection;
      pickedSelections.add(found.selection);
      onSelect(found.selection);
    });
    queue.current = picking.catch(() => {});
    attempt('Could not select the event', () => picking);
  }
  const withSelected: Picker['withSelected'] = (act) => void queue.current.then(() => act(cursor.current));
  return { placed, settled: pending ? null : selection, pick, withSelected };
}
