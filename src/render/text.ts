const SHORTEST_LABEL_CHARS = 4;
const MOST_CACHED_WIDTHS = 20_000;

/** Fits labels into widths, in one font, measuring each text once. */
export class TextFitter {
  private readonly widthsCssPx = new Map<string, number>();
  private readonly measureCssPx: (text: string) => number;

  constructor(measureCssPx: (text: string) => number) {
    this.measureCssPx = measureCssPx;
  }

  widthCssPx(text: string): number {
    let width = this.widthsCssPx.get(text);
    if (width === undefined) {
      if (this.widthsCssPx.size >= MOST_CACHED_WIDTHS) this.widthsCssPx.clear();
      width = this.measureCssPx(text);
      this.widthsCssPx.set(text, width);
    }
    return width;
  }

  /** Elides the middle, since both ends of an op's path matter. Empty when too little would be left. */
  fit(text: string, maxWidthCssPx: number): string {
    const fullCssPx = this.widthCssPx(text);
    if (fullCssPx <= maxWidthCssPx) return text;
    for (let kept = Math.floor((text.length * maxWidthCssPx) / fullCssPx) - 1; kept >= SHORTEST_LABEL_CHARS; kept--) {
      const head = Math.floor(kept * 0.4);
      const elided = `${text.slice(0, head)}…${text.slice(text.length - (kept - head))}`;
      if (this.widthCssPx(elided) <= maxWidthCssPx) return elided;
    }
    return '';
  }
}

const fitters = new Map<string, TextFitter>();

/** The shared fitter for a font from `canvasFont`. */
export function textFitter(font: string): TextFitter {
  let fitter = fitters.get(font);
  if (!fitter) {
    const context = new OffscreenCanvas(1, 1).getContext('2d')!;
    context.font = font;
    fitter = new TextFitter((text) => context.measureText(text).width);
    fitters.set(font, fitter);
  }
  return fitter;
}

/** Widths measured before the page's font arrived are those of another font. */
export function forgetTextWidths(): void {
  fitters.clear();
}
