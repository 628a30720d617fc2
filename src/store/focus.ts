import * as v from 'valibot';
import type { Selection } from '../model/selection.ts';
import { linkedState } from './linked-state.ts';
import { selectionSchema, timeRangeSchema } from './schemas.ts';

/** What the user is looking at, in every view at once. */
export const useFocus = linkedState('focus', {
  selection: v.optional(v.nullable(selectionSchema), null),
  search: v.optional(v.string(), ''),
  /** A dragged range of time. Tables follow it. */
  range: v.optional(v.nullable(timeRangeSchema), null),
  /** The time on screen; `null` fits the step. Canvases subscribe to it outside React. */
  viewport: v.optional(v.nullable(timeRangeSchema), null),
  /** The graph is shown under the timeline. */
  docked: v.optional(v.boolean(), false),
});

export function select(selection: Selection | null): void {
  useFocus.setState({ selection });
}
