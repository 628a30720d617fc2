import { lengthOf } from '../../layout/time-viewport.ts';
import { SliceFlag } from '../../layout/timeline/colour-codes.ts';
import type { Tile } from '../../layout/timeline/tile.ts';
import { formatDuration } from '../../model/units.ts';
import { textFitter } from '../text.ts';
import { canvasFont } from '../theme.ts';
import { xOf } from '../time-axis.ts';
import type { VisibleRow } from './bars.ts';
import { slicePalette } from './palette.ts';
import { barHeightOf, type Scene } from './scene.ts';

const NARROWEST_CSS_PX = 32;
const INSET_CSS_PX = 4;
const TWO_LINES_CSS_PX = 32;
const LINE_CSS_PX = 15;
/** Labels are fitted to multiples of this, so that zooming measures few new texts and the text holds still. */
const FIT_STEP_CSS_PX = 6;

/** A bar's name; in a tall row, also its op type and duration. Text stays on screen while any of its bar is. */
export function drawCaptions(context: CanvasRenderingContext2D, scene: Scene, tile: Tile, rows: VisibleRow[]): void {
  const { theme, widthCssPx } = scene;
  const { text } = slicePalette(theme);
  const barCssPx = barHeightOf(scene.pane.list);
  const twoLines = barCssPx >= TWO_LINES_CSS_PX;
  const shortestNs = (NARROWEST_CSS_PX * lengthOf(scene.view)) / widthCssPx;
  context.textBaseline = 'middle';

  const write = (font: string, shiftCssPx: number, choicesOf: (slice: number) => string[]): void => {
    const fitter = textFitter(font);
    let fill = '';
    context.font = font;
    for (const { topCssPx, firstSlice, endSlice } of rows) {
      for (let slice = firstSlice; slice < endSlice; slice++) {
        if (tile.caption[slice] < 0 || tile.endNs[slice] - tile.startNs[slice] < shortestNs) continue;
        const left = Math.max(xOf(scene, tile.startNs[slice]), 0) + INSET_CSS_PX;
        const freeCssPx = Math.min(xOf(scene, tile.endNs[slice]), widthCssPx) - INSET_CSS_PX - left;
        const choices = choicesOf(slice);
        const label =
          choices.find((choice) => fitter.widthCssPx(choice) <= freeCssPx) ??
          fitter.fit(choices.at(-1) ?? '', freeCssPx - (freeCssPx % FIT_STEP_CSS_PX));
        if (label === '') continue;
        const flags = tile.flags[slice];
        const colour =
          flags & SliceFlag.Dimmed
            ? theme.textMuted
            : flags & SliceFlag.Uncounted
              ? theme.text
              : text[tile.colour[slice]];
        if (colour !== fill) context.fillStyle = fill = colour;
        context.fillText(label, Math.round(left), Math.round(topCssPx + barCssPx / 2 + shiftCssPx));
      }
    }
  };

  const nameOf = (slice: number): string[] => [tile.names[tile.caption[slice]]];
  if (!twoLines) return write(canvasFont(barCssPx > 22 ? 12 : 11), 0, nameOf);
  write(canvasFont(12, 500), -LINE_CSS_PX / 2, nameOf);
  write(canvasFont(11), LINE_CSS_PX / 2, (slice) => {
    const duration = formatDuration(tile.endNs[slice] - tile.startNs[slice]);
    const op = tile.ops[tile.caption[slice]];
    return op === tile.names[tile.caption[slice]] ? [duration, ''] : [`${duration} · ${op}`, duration, ''];
  });
}
