import { useMemo, type RefObject } from 'react';
import { scrollToShow, type Pane } from '../../layout/timeline/pane.ts';
import type { Track, TrackList } from '../../layout/timeline/tracks.ts';

export interface Scrolling {
  heightCssPx: number;
  /** As it is scrolled at this moment. */
  pane(): Pane;
  by(cssPx: number): void;
  showRow(track: Track, row: number): void;
}

/** The browser keeps the scroll position, so that wheels, bars and touch behave as they do everywhere. */
export function useScrolling(scroller: RefObject<HTMLElement | null>, list: TrackList, heightCssPx: number): Scrolling {
  return useMemo(() => {
    const pane = (): Pane => ({ list, heightCssPx, scrollCssPx: Math.round(scroller.current?.scrollTop ?? 0) });
    return {
      heightCssPx,
      pane,
      by: (cssPx) => scroller.current?.scrollBy(0, cssPx),
      showRow: (track, row) => scroller.current?.scrollTo(0, scrollToShow(pane(), track, row)),
    };
  }, [scroller, list, heightCssPx]);
}
