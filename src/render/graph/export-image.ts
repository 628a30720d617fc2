import { rectOf, ROOT_BOX, type Rect } from '../../layout/graph/geometry.ts';
import { drawGraph } from './draw.ts';
import type { Scene } from './scene.ts';
import { canvasSurface, type Surface } from './surface.ts';
import { drawSvg } from './svg-surface.ts';

const MARGIN = 48;
const PNG_SCALE = 2;
/** Within what browsers allow a canvas. */
const LONGEST_SIDE_PX = 16_384;
const MOST_PIXELS = 64e6;

function wholeView(scene: Scene): Rect {
  const { width, height } = rectOf(scene.picture.boxes, ROOT_BOX);
  return { x: -MARGIN, y: -MARGIN, width: Math.ceil(width) + 2 * MARGIN, height: Math.ceil(height) + 2 * MARGIN };
}

function drawWhole(surface: Surface, scene: Scene, scale: number): void {
  const view = wholeView(scene);
  surface.rect({ ...view, x: 0, y: 0 }, 0, { fill: scene.theme.background });
  drawGraph({ surface, scene, view, scale, budget: Infinity });
}

/** All that is open, on or off the screen. */
export function graphSvg(scene: Scene): Blob {
  const { width, height } = wholeView(scene);
  return new Blob(
    drawSvg(width, height, (surface) => drawWhole(surface, scene, 1)),
    { type: 'image/svg+xml' },
  );
}

export function graphPng(scene: Scene): Promise<Blob> {
  const { width, height } = wholeView(scene);
  const scale = Math.min(
    PNG_SCALE,
    LONGEST_SIDE_PX / Math.max(width, height),
    Math.sqrt(MOST_PIXELS / (width * height)),
  );
  const canvas = new OffscreenCanvas(Math.max(Math.floor(width * scale), 1), Math.max(Math.floor(height * scale), 1));
  const context = canvas.getContext('2d')!;
  context.scale(scale, scale);
  drawWhole(canvasSurface(context), scene, Math.min(scale, 1));
  return canvas.convertToBlob({ type: 'image/png' });
}
