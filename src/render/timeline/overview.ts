import { max } from 'd3-array';
import type { Levels } from '../../layout/timeline/activity.ts';
import type { TimeRange } from '../../model/trace.ts';
import { xOf, type TimeFrame } from '../time-axis.ts';
import { drawLevels } from './levels.ts';

const BAND_GAP_CSS_PX = 3;
const NARROWEST_WINDOW_CSS_PX = 3;

/** The whole trace, a band above another, each to its own scale; `shown` is framed. */
export function drawOverview(
  context: CanvasRenderingContext2D,
  frame: TimeFrame,
  heightCssPx: number,
  bands: Levels[],
  shown: TimeRange,
): void {
  const { theme, widthCssPx } = frame;
  const bandCssPx = Math.floor(heightCssPx / bands.length);
  context.fillStyle = theme.borderStrong;
  bands.forEach((levels, band) => {
    const cssPxPerUnit = (bandCssPx - BAND_GAP_CSS_PX) / (max(levels.values) || 1);
    drawLevels(context, frame, levels, (band + 1) * bandCssPx, cssPxPerUnit);
  });

  const left = Math.min(Math.round(xOf(frame, shown.startNs)), widthCssPx - NARROWEST_WINDOW_CSS_PX);
  const width = Math.max(Math.round(xOf(frame, shown.endNs)) - left, NARROWEST_WINDOW_CSS_PX);
  if (width >= widthCssPx) return;
  context.fillStyle = context.strokeStyle = theme.accent;
  context.strokeRect(left + 0.5, 0.5, width - 1, heightCssPx - 1);
  context.globalAlpha = 0.18;
  context.fillRect(left, 0, width, heightCssPx);
}
