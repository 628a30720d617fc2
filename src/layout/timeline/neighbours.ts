import type { Trace } from '../../model/trace.ts';
import { firstStartingAt, laneRows, placeEvent } from './rows.ts';

/** The event after (1) or before (-1) this one in its row; -1 at the row's end. */
export function eventBeside(trace: Trace, event: number, direction: 1 | -1): number {
  const { lane, row, startNs } = placeEvent(trace, event);
  const { events, rowStart } = laneRows(trace, lane);
  const own = events.indexOf(event, firstStartingAt(trace.startNs, events, rowStart[row], rowStart[row + 1], startNs));
  const position = own + direction;
  return position >= rowStart[row] && position < rowStart[row + 1] ? events[position] : -1;
}

/** The event of a row that runs at `timeNs`, or else is nearest to it. */
export function eventNear(trace: Trace, lane: number, row: number, timeNs: number): number {
  const { startNs, durationNs } = trace;
  const { events, rowStart } = laneRows(trace, lane);
  const after = firstStartingAt(startNs, events, rowStart[row], rowStart[row + 1], timeNs);
  if (after === rowStart[row]) return events[after];
  const before = events[after - 1];
  if (after === rowStart[row + 1]) return before;
  return timeNs - startNs[before] - durationNs[before] < startNs[events[after]] - timeNs ? before : events[after];
}
