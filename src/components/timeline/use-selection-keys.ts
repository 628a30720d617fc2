import type { RefObject } from 'react';
import type { EventRoute } from '../../engine/queries/timeline.ts';
import { fitView, lengthOf, panView, shareAt, timeAt } from '../../layout/time-viewport.ts';
import { rowBeside, sectionsOf, rowsIn, tracksIn } from '../../layout/timeline/pane.ts';
import type { TimeRange } from '../../model/trace.ts';
import { useCommands } from '../../store/commands.ts';
import { useTimeKeys } from '../time/keys.ts';
import { glideTo, type TimeViewport } from '../time/viewport.ts';
import type { Scrolling } from './use-scrolling.ts';
import type { Picker } from './use-picker.ts';

interface SelectionKeys {
  picker: Picker;
  viewport: TimeViewport;
  scrolling: Scrolling;
  range: TimeRange | null;
  onRange?: (range: TimeRange | null) => void;
  scope: RefObject<HTMLElement | null>;
}

const SCROLL_STEP_CSS_PX = 60;
/** Within this share of the view from the middle, an event counts as centred. */
const CENTRED_SHARE = 0.02;

export function useSelectionKeys({ picker, viewport, scrolling, range, onRange, scope }: SelectionKeys): void {
  const { placed, pick, withSelected } = picker;
  useTimeKeys(viewport, scope, placed ? timeAt(placed, 0.5) : undefined);

  const firstInSight = (): EventRoute | null => {
    const pane = scrolling.pane();
    for (const section of sectionsOf(pane)) {
      const track = tracksIn(pane.list, section).find(({ kind }) => kind === 'lane');
      if (!track) continue;
      return {
        to: 'near',
        lane: track.index,
        row: rowsIn(pane.list, track, section).firstRow,
        timeNs: viewport.get().startNs,
      };
    }
    return null;
  };
  const along = (direction: 1 | -1): void =>
    pick((from) => (from ? { to: 'beside', event: from.event, direction } : firstInSight()));
  const across = (direction: 1 | -1): void => {
    pick((from) => {
      if (!from) scrolling.by(direction * SCROLL_STEP_CSS_PX);
      const { list } = scrolling.pane();
      const track = from && list.laneTracks.get(from.lane);
      const next = from && track && rowBeside(list, track, from.row, direction);
      return next ? { to: 'near', ...next, timeNs: Math.max(from.startNs, viewport.get().startNs) } : null;
    });
  };
  const focus = (selected: TimeRange | null): void => {
    const view = viewport.get();
    const subject = selected ?? range;
    if (!subject) return;
    const centred = panView(view, shareAt(view, timeAt(subject, 0.5)) - 0.5, viewport.extent);
    const isCentred = Math.abs(shareAt(view, centred.startNs)) < CENTRED_SHARE;
    glideTo(viewport, isCentred ? fitView(view, subject, viewport.extent) : centred);
  };
  const mark = (selected: TimeRange | null): void => {
    const { startNs, endNs } = selected && lengthOf(selected) > 0 ? selected : viewport.get();
    onRange?.(range?.startNs === startNs && range.endNs === endNs ? null : { startNs, endNs });
  };

  useCommands(
    'Timeline',
    [
      { title: 'Previous event in the row', keys: [','], run: () => along(-1) },
      { title: 'Next event in the row', keys: ['.'], run: () => along(1) },
      { title: 'Event in the row above', keys: ['↑'], run: () => across(-1) },
      { title: 'Event in the row below', keys: ['↓'], run: () => across(1) },
      { title: 'Centre the selection; again to fit it', keys: ['F'], run: () => withSelected(focus) },
      { title: 'Fit an event', keys: ['Double-click'] },
      ...(onRange
        ? [
            { title: 'Total the selected event’s time, or else the view', keys: ['M'], run: () => withSelected(mark) },
            { title: 'Total a range', keys: ['Drag'] },
          ]
        : []),
    ],
    scope,
  );
}
