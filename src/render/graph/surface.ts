import type { Rect } from '../../layout/graph/geometry.ts';

export type Pen = Pick<CanvasPath, 'moveTo' | 'lineTo' | 'bezierCurveTo' | 'closePath'>;

export interface Ink {
  fill?: string;
  stroke?: string;
  lineWidth?: number;
  dash?: number[];
  opacity?: number;
}

export interface TextInk {
  font: string;
  fill: string;
  /** A rim of this colour keeps the text clear of lines behind it. */
  halo?: string;
  opacity?: number;
}

/** What the graph is drawn on: a canvas or an SVG document. */
export interface Surface {
  path(trace: (pen: Pen) => void, ink: Ink): void;
  rect(rect: Rect, radius: number, ink: Ink): void;
  /** From the left end of its baseline. */
  text(text: string, x: number, y: number, ink: TextInk): void;
}

export const HALO_WIDTH = 3;

export function canvasSurface(context: CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D): Surface {
  let font = '';
  context.lineJoin = 'round';
  // Unhinted, so that text keeps its measured width at every scale.
  context.textRendering = 'geometricPrecision';
  const paint = ({ fill, stroke, lineWidth = 1, dash = [], opacity = 1 }: Ink): void => {
    context.globalAlpha = opacity;
    if (fill) {
      context.fillStyle = fill;
      context.fill();
    }
    if (stroke) {
      context.strokeStyle = stroke;
      context.lineWidth = lineWidth;
      context.setLineDash(dash);
      context.stroke();
    }
  };
  return {
    path(trace, ink) {
      context.beginPath();
      trace(context);
      paint(ink);
    },
    rect({ x, y, width, height }, radius, ink) {
      context.beginPath();
      if (radius > 0) context.roundRect(x, y, width, height, radius);
      else context.rect(x, y, width, height);
      paint(ink);
    },
    text(text, x, y, ink) {
      if (ink.font !== font) context.font = font = ink.font;
      context.globalAlpha = ink.opacity ?? 1;
      if (ink.halo) {
        context.strokeStyle = ink.halo;
        context.lineWidth = HALO_WIDTH;
        context.setLineDash([]);
        context.strokeText(text, x, y);
      }
      context.fillStyle = ink.fill;
      context.fillText(text, x, y);
    },
  };
}
