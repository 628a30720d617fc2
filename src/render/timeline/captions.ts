import { scopeOf } from '../../analysis/scopes.ts';
import { lengthOf } from '../../layout/time-viewport.ts';
import { SliceFlag } from '../../layout/timeline/colour-codes.ts';
import type { Tile } from '../../layout/timeline/tile.ts';
import { formatDuration } from '../../model/units.ts';
import { textFitter, type TextFitter } from '../text.ts';
import { canvasFont } from '../theme.ts';
import { xOf } from '../time-axis.ts';
import type { VisibleRow } from './bars.ts';
import { slicePalette } from './palette.ts';
import { barHeightOf, type Scene } from './scene.ts';

const INSET_CSS_PX = 4;
const LINE_CSS_PX = 15;
const NARROWEST_CSS_PX = { across: 32, upright: 12 };
/** A bar this tall takes a second line of text; one this tall, a third, or upright text if it is narrow. */
const TALL_CSS_PX = { twoLines: 32, threeLines: 60 };
/** Labels are fitted to multiples of this, so that zooming measures few new texts and the text holds still. */
const FIT_STEP_CSS_PX = 6;
const SCOPED_CSS_PX = 80;
const FEWEST_CHARS = 3;

/** With room, both ends of a name. With little, its last part alone, which says what the op is. */
export function shortened(fitter: TextFitter, name: string, freeCssPx: number): string {
  if (fitter.widthCssPx(name) <= freeCssPx) return name;
  const widthCssPx = freeCssPx - (freeCssPx % FIT_STEP_CSS_PX);
  const last = /\/([A-Za-z_][^/\s]*)$/.exec(name.slice(-200))?.[1] ?? name;
  const lastCssPx = fitter.widthCssPx(last);
  if (lastCssPx < widthCssPx / 2) return fitter.fit(name, widthCssPx) || last;
  if (lastCssPx <= freeCssPx) return last;
  for (let kept = Math.floor((last.length * widthCssPx) / lastCssPx); kept >= FEWEST_CHARS; kept--) {
    const cut = `${last.slice(0, kept)}…`;
    if (fitter.widthCssPx(cut) <= widthCssPx) return cut;
  }
  return '';
}

/** The part of a bar that is on screen. */
interface CaptionedBar {
  slice: number;
  left: number;
  top: number;
  width: number;
}

/** A bar's name; in a tall row, also its duration, op type and scope. Text stays on screen while any of its bar is. */
export function drawCaptions(context: CanvasRenderingContext2D, scene: Scene, tile: Tile, rows: VisibleRow[]): void {
  const { theme } = scene;
  const barCssPx = barHeightOf(scene.pane.list);
  const lineCount = barCssPx >= TALL_CSS_PX.threeLines ? 3 : barCssPx >= TALL_CSS_PX.twoLines ? 2 : 1;
  const bars = captionedBars(scene, tile, rows, lineCount === 3 ? NARROWEST_CSS_PX.upright : NARROWEST_CSS_PX.across);
  const isUpright = ({ width }: CaptionedBar): boolean => lineCount === 3 && width < barCssPx * 0.6;
  const nameOf = (slice: number): string => tile.names[tile.caption[slice]];
  const opOf = (slice: number): string =>
    tile.ops[tile.caption[slice]] === nameOf(slice) ? '' : tile.ops[tile.caption[slice]];
  const durationOf = (slice: number): string => formatDuration(tile.endNs[slice] - tile.startNs[slice]);

  const { text } = slicePalette(theme);
  let fill = '';
  const write = (slice: number, label: string, x: number, y: number): void => {
    if (label === '') return;
    const flags = tile.flags[slice];
    const onBar = flags & SliceFlag.Uncounted ? theme.text : text[tile.colour[slice]];
    const colour = flags & SliceFlag.Dimmed ? theme.textMuted : onBar;
    if (colour !== fill) context.fillStyle = fill = colour;
    context.fillText(label, Math.round(x), Math.round(y));
  };
  const across = bars.filter((bar) => !isUpright(bar));
  const firstLineCssPx = Math.min((barCssPx - (lineCount - 1) * LINE_CSS_PX) / 2, LINE_CSS_PX);
  const writeLine = (
    line: number,
    font: string,
    labelOf: (fitter: TextFitter, slice: number, free: number) => string,
  ): void => {
    const fitter = textFitter(font);
    context.font = font;
    for (const { slice, left, top, width } of across) {
      write(
        slice,
        labelOf(fitter, slice, width - 2 * INSET_CSS_PX),
        left + INSET_CSS_PX,
        top + firstLineCssPx + line * LINE_CSS_PX,
      );
    }
  };

  context.textBaseline = 'middle';
  const nameFont = lineCount > 1 ? canvasFont(12, 500) : canvasFont(barCssPx > 22 ? 12 : 11);
  writeLine(0, nameFont, (fitter, slice, free) => shortened(fitter, nameOf(slice), free));
  if (lineCount === 1) return;
  writeLine(1, canvasFont(11), (fitter, slice, free) => {
    const duration = durationOf(slice);
    const choices = opOf(slice) ? [`${duration} · ${opOf(slice)}`, duration] : [duration];
    return choices.find((choice) => fitter.widthCssPx(choice) <= free) ?? '';
  });
  if (lineCount === 2) return;
  writeLine(2, canvasFont(11), (fitter, slice, free) =>
    textFitter(nameFont).widthCssPx(nameOf(slice)) <= free || free < SCOPED_CSS_PX
      ? ''
      : fitter.fit(scopeOf(nameOf(slice)), free - (free % FIT_STEP_CSS_PX)),
  );
  context.rotate(Math.PI / 2);
  for (const { slice, left, top, width } of bars.filter(isUpright)) {
    const label = shortened(textFitter(canvasFont(11)), nameOf(slice), barCssPx - 2 * INSET_CSS_PX);
    const shiftCssPx = width >= 2 * LINE_CSS_PX ? LINE_CSS_PX / 2 : 0;
    write(slice, label, top + INSET_CSS_PX + 1, 1 - left - width / 2 - shiftCssPx);
    if (shiftCssPx > 0) write(slice, durationOf(slice), top + INSET_CSS_PX + 1, 1 - left - width / 2 + shiftCssPx);
  }
  context.rotate(-Math.PI / 2);
}

function captionedBars(scene: Scene, tile: Tile, rows: VisibleRow[], narrowestCssPx: number): CaptionedBar[] {
  const shortestNs = (narrowestCssPx * lengthOf(scene.view)) / scene.widthCssPx;
  const bars: CaptionedBar[] = [];
  for (const { topCssPx, firstSlice, endSlice } of rows) {
    for (let slice = firstSlice; slice < endSlice; slice++) {
      if (tile.caption[slice] < 0 || tile.endNs[slice] - tile.startNs[slice] < shortestNs) continue;
      const left = Math.max(xOf(scene, tile.startNs[slice]), 0);
      const width = Math.min(xOf(scene, tile.endNs[slice]), scene.widthCssPx) - left;
      if (width >= narrowestCssPx) bars.push({ slice, left, top: topCssPx, width });
    }
  }
  return bars;
}
