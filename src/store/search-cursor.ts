import { useEffect, useRef } from 'react';
import { create } from 'zustand';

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
