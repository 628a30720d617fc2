import type { CounterBuckets } from '../layout/timeline/counter-buckets.ts';
import { xOf, type TimeFrame } from './time-axis.ts';

const AREA_OPACITY = 0.4;
const LINE_CSS_PX = 1.25;

/** A stepped area with a line on top. `yOf` maps a value to a height on the canvas. */
export function drawCounter(
  context: CanvasRenderingContext2D,
  frame: TimeFrame,
  { timeNs, highest, last }: CounterBuckets,
  yOf: (value: number) => number,
  colour: string,
): void {
  // Upright rectangles, since a path of thousands of spikes takes a software canvas several frames to fill.
  const forEachStep = (
    draw: (left: number, width: number, y: number, lineTopY: number, lineBottomY: number) => void,
  ): void => {
    let beforeY = yOf(last[0]);
    for (let point = 0; point < timeNs.length;) {
      const left = Math.floor(xOf(frame, timeNs[point]));
      let right = left;
      let peakY = Infinity;
      for (; right === left && point < timeNs.length; point++) {
        peakY = Math.min(peakY, yOf(highest[point]));
        right = point + 1 < timeNs.length ? Math.floor(xOf(frame, timeNs[point + 1])) : frame.widthCssPx;
      }
      const y = yOf(last[point - 1]);
      if (right > 0 && left < frame.widthCssPx) {
        draw(left, 1, peakY, Math.min(beforeY, peakY), Math.max(beforeY, y));
        if (right > left + 1) draw(left + 1, right - left - 1, y, y, y);
      }
      beforeY = y;
    }
  };
  // Translucent rectangles show seams unless they meet on a device pixel.
  const pixelRatio = context.getTransform().a;
  const snapped = (x: number): number => Math.round(x * pixelRatio) / pixelRatio;
  const zeroY = yOf(0);
  context.fillStyle = colour;
  context.globalAlpha = AREA_OPACITY;
  forEachStep((left, width, y) => context.fillRect(snapped(left), y, snapped(left + width) - snapped(left), zeroY - y));
  context.globalAlpha = 1;
  forEachStep((left, width, _, topY, bottomY) =>
    context.fillRect(left, topY - LINE_CSS_PX / 2, width, bottomY - topY + LINE_CSS_PX),
  );
}
