import { useEffect, useRef } from 'react';
import { create } from 'zustand';
import { useFocus } from './focus.ts';
import { attempt } from './notices.ts';

export interface SearchCursor {
  /** `null` while there is no search, or no answer yet. */
  count: number | null;
  /** The match on show, from 0; `null` before the first step. */
  position: number | null;
  /** Enter and Shift+Enter. Without it the box only shows the count. */
  step?: (direction: 1 | -1) => void;
}

const NO_CURSOR: SearchCursor = { count: null, position: null };
export const useSearchStatus = create<SearchCursor>(() => NO_CURSOR);

/** Lets the current view put its count, and next and previous, in the page's one search box. */
export function useSearchCursor({ count, position, step }: SearchCursor, enabled: boolean = true): void {
  const latestStep = useRef(step);
  useEffect(() => {
    latestStep.current = step;
  });
  const steps = step !== undefined;
  useEffect(() => {
    if (!enabled) return undefined;
    useSearchStatus.setState({
      count,
      position,
      step: steps ? (direction) => latestStep.current?.(direction) : undefined,
    });
    return () => useSearchStatus.setState(NO_CURSOR, true);
  }, [count, position, steps, enabled]);
}

/** The cursor of a table that the search filters: stepping picks the next row, and wraps round. */
export function useRowCursor(
  rowCount: number | undefined,
  pickedIndex: number | undefined,
  pickAt: (index: number) => Promise<void>,
): void {
  const isSearching = useFocus((focus) => focus.search.trim() !== '');
  const position = pickedIndex !== undefined && pickedIndex >= 0 ? pickedIndex : null;
  useSearchCursor({
    count: isSearching ? (rowCount ?? null) : null,
    position,
    step(direction) {
      if (!rowCount) return;
      const index = ((position ?? Math.min(-direction, 0)) + direction + rowCount) % rowCount;
      attempt('Could not select it', () => pickAt(index));
    },
  });
}
