import { rectOf, ROOT_BOX } from '../../layout/graph/geometry.ts';
import type { Screen } from './camera.ts';
import { farColour, visible, type Scene } from './scene.ts';

const MOST_BOXES = 1200;

/** Boxes alone, scaled to fill the canvas both ways. */
export function drawMinimap(
  context: CanvasRenderingContext2D,
  { widthCssPx, heightCssPx }: Screen,
  scene: Scene,
): void {
  const whole = rectOf(scene.picture.boxes, ROOT_BOX);
  const [across, down] = [widthCssPx / whole.width, heightCssPx / whole.height];
  const fill = (box: number, colour: string): void => {
    const { x, y, width, height } = rectOf(scene.picture.boxes, box);
    context.fillStyle = colour;
    context.fillRect(x * across, y * down, Math.max(width * across, 1), Math.max(height * down, 1));
  };
  context.globalAlpha = 0.07;
  for (const box of visible(scene, 'openBoxes', whole, MOST_BOXES)) fill(box, scene.theme.text);
  context.globalAlpha = 1;
  for (const box of visible(scene, 'closedBoxes', whole, MOST_BOXES)) fill(box, farColour(scene, box));
}
