import type { Levels } from '../../layout/timeline/activity.ts';
import { xOf, type TimeFrame } from '../time-axis.ts';

/** Below this, a level is the rounding error of sums that cancel. */
const NOTHING = 1e-6;

/** Columns that rise from `bottomCssPx`, in the current fill. Any activity at all shows, however brief. */
export function drawLevels(
  context: CanvasRenderingContext2D,
  frame: TimeFrame,
  { startNs, stepNs, values }: Levels,
  bottomCssPx: number,
  cssPxPerUnit: number,
): void {
  const heightOf = (step: number): number =>
    values[step] > NOTHING ? Math.max(Math.round(values[step] * cssPxPerUnit), 1) : 0;
  for (let step = 0; step < values.length;) {
    const left = Math.round(xOf(frame, startNs + step * stepNs));
    const height = heightOf(step);
    while (step < values.length && heightOf(step) === height) step++;
    const right = Math.round(xOf(frame, startNs + step * stepNs));
    if (height > 0 && right >= 0 && left < frame.widthCssPx) {
      context.fillRect(left, bottomCssPx - height, Math.max(right - left, 1), height);
    }
  }
}
