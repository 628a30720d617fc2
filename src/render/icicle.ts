import type { IcicleCell } from '../layout/icicle.ts';
import { plural } from '../model/units.ts';
import { seriesColour, textOn, workColour } from './colours.ts';
import { textFitter } from './text.ts';
import { canvasFont, type Theme } from './theme.ts';

const TALLEST_ROW_CSS_PX = 26;
const SHORTEST_ROW_CSS_PX = 16;
const TEXT_INSET_CSS_PX = 5;
/** Nodes are paler than the scopes that hold them. */
const NODE_OPACITY = 0.45;

export interface IcicleScene {
  cells: IcicleCell[];
  widthCssPx: number;
  heightCssPx: number;
  theme: Theme;
  /** What the top level is called. */
  rootName: string;
  format: (value: number) => string;
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export function passColours(theme: Theme): { forward: string; gradient: string } {
  return { forward: seriesColour(0, theme), gradient: seriesColour(1, theme) };
}

export function cellName(cell: IcicleCell, rootName: string): string {
  if (cell.kind === 'rest') return plural(cell.nodeCount, 'smaller node');
  return cell.name || (cell.depth === 0 ? rootName : '(unnamed)');
}

/** The cells of the rows that are legible at this height. Zooming in reaches the others. */
export function cellsThatFit(cells: IcicleCell[], heightCssPx: number): IcicleCell[] {
  return cells.filter(({ depth }) => depth < Math.max(2, Math.floor(heightCssPx / SHORTEST_ROW_CSS_PX)));
}

function boxOf({ cells, widthCssPx, heightCssPx }: IcicleScene, cell: IcicleCell): Box {
  const height = Math.min(TALLEST_ROW_CSS_PX, Math.floor(heightCssPx / (cells[cells.length - 1].depth + 1)));
  const edge = (value: number): number => Math.round((value / cells[0].value) * (widthCssPx + 1));
  const x = edge(cell.offset);
  return { x, y: cell.depth * height, width: Math.max(edge(cell.offset + cell.value) - x - 1, 1), height: height - 1 };
}

export function cellAt(scene: IcicleScene, xCssPx: number, yCssPx: number): IcicleCell | undefined {
  return scene.cells.find((cell) => {
    const { x, y, width, height } = boxOf(scene, cell);
    return xCssPx >= x && xCssPx <= x + width + 1 && yCssPx >= y && yCssPx <= y + height + 1;
  });
}

export function drawIcicle(context: CanvasRenderingContext2D, scene: IcicleScene): void {
  const { theme } = scene;
  const { forward, gradient } = passColours(theme);
  const restColour = workColour('idle', theme);
  const scopeInk = textOn(forward);
  const font = canvasFont(11);
  const fitter = textFitter(font);
  context.font = font;
  context.textBaseline = 'middle';
  for (const cell of scene.cells) {
    const { x, y, width, height } = boxOf(scene, cell);
    const forwardWidth = cell.kind === 'rest' ? width : Math.round(width * (1 - cell.gradientValue / cell.value));
    context.globalAlpha = cell.kind === 'scope' ? 1 : NODE_OPACITY;
    context.fillStyle = cell.kind === 'rest' ? restColour : forward;
    context.fillRect(x, y, forwardWidth, height);
    context.fillStyle = gradient;
    context.fillRect(x + forwardWidth, y, width - forwardWidth, height);
    context.globalAlpha = 1;

    const roomCssPx = width - 2 * TEXT_INSET_CSS_PX;
    const name = cellName(cell, scene.rootName);
    const withValue = `${name}  ${scene.format(cell.value)}`;
    context.fillStyle = cell.kind === 'scope' ? scopeInk : theme.text;
    const label =
      fitter.widthCssPx(withValue) <= roomCssPx
        ? withValue
        : fitter.fit(cell.kind === 'rest' ? 'smaller' : name, roomCssPx);
    context.fillText(label, x + TEXT_INSET_CSS_PX, y + height / 2 + 0.5);
  }
}

export function outlineCell(
  context: CanvasRenderingContext2D,
  scene: IcicleScene,
  cell: IcicleCell,
  colour: string,
): void {
  const { x, y, width, height } = boxOf(scene, cell);
  context.strokeStyle = colour;
  context.lineWidth = 2;
  context.strokeRect(x + 1, y + 1, Math.max(width - 2, 1), height - 2);
}
