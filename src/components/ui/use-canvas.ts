import { useCallback, useEffect, useLayoutEffect, useRef, useState, type RefObject } from 'react';
import { forgetTextWidths } from '../../render/text.ts';

export interface CanvasSize {
  widthCssPx: number;
  heightCssPx: number;
  pixelRatio: number;
}

export interface CanvasHandle {
  ref: RefObject<HTMLCanvasElement | null>;
  /** Zero until the canvas is laid out. */
  size: CanvasSize;
  /** Paints in the next frame, once however often it is called, without a React render. */
  repaint: () => void;
}

/**
 * A canvas that is sharp at any pixel density. Size it with CSS, and mount it together with the calling component.
 * `draw` gets a cleared context in CSS pixels, after every render, resize and `repaint`.
 */
export function useCanvas(draw: (context: CanvasRenderingContext2D, size: CanvasSize) => void): CanvasHandle {
  const ref = useRef<HTMLCanvasElement>(null);
  const [size, setSize] = useState<CanvasSize>({ widthCssPx: 0, heightCssPx: 0, pixelRatio: 1 });
  const paint = useRef(() => {});
  const frame = useRef(0);
  const repaint = useCallback(() => {
    frame.current ||= requestAnimationFrame(() => {
      frame.current = 0;
      paint.current();
    });
  }, []);

  useLayoutEffect(() => {
    paint.current = () => {
      const canvas = ref.current;
      const context = canvas?.getContext('2d');
      if (!canvas || !context || size.widthCssPx === 0 || size.heightCssPx === 0) return;
      const widthPx = Math.round(size.widthCssPx * size.pixelRatio);
      const heightPx = Math.round(size.heightCssPx * size.pixelRatio);
      if (canvas.width !== widthPx) canvas.width = widthPx;
      if (canvas.height !== heightPx) canvas.height = heightPx;
      context.reset();
      context.scale(size.pixelRatio, size.pixelRatio);
      draw(context, size);
    };
    paint.current();
  });

  useLayoutEffect(() => {
    const canvas = ref.current;
    if (!canvas) return undefined;
    const measure = (): void => {
      const next = { widthCssPx: canvas.clientWidth, heightCssPx: canvas.clientHeight, pixelRatio: devicePixelRatio };
      setSize((old) => (JSON.stringify(old) === JSON.stringify(next) ? old : next));
    };
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(canvas);
    // Browser zoom changes the pixel ratio, and resizes the window, even where the canvas keeps its size.
    window.addEventListener('resize', measure);
    return () => {
      observer.disconnect();
      window.removeEventListener('resize', measure);
    };
  }, []);

  useEffect(() => {
    const onFonts = (): void => {
      forgetTextWidths();
      repaint();
    };
    document.fonts.addEventListener('loadingdone', onFonts);
    return () => document.fonts.removeEventListener('loadingdone', onFonts);
  }, [repaint]);

  return { ref, size, repaint };
}
