import { textFitter } from './text.ts';
import { canvasFont, type Theme } from './theme.ts';

/** A view of charts and a table, as one picture that explains itself away from the page. */
export interface Report {
  title: string;
  caption: string;
  charts: { image: CanvasImageSource; widthCssPx: number; heightCssPx: number }[];
  legend: { label: string; colour: string }[];
  columns: { title: string; numeric: boolean; cells: string[] }[];
  footnote: string;
}

const MARGIN_CSS_PX = 16;
const LINE_CSS_PX = 22;
const COLUMN_GAP_CSS_PX = 20;
const WIDEST_COLUMN_CSS_PX = 460;
const SWATCH_CSS_PX = 10;

type Context = OffscreenCanvasRenderingContext2D;

function legendEntryCssPx(label: string): number {
  return 1.5 * SWATCH_CSS_PX + textFitter(canvasFont(12)).widthCssPx(label) + COLUMN_GAP_CSS_PX;
}

function drawLegend(context: Context, { legend }: Report, theme: Theme, y: number): void {
  let x = 0;
  for (const { label, colour } of legend) {
    context.fillStyle = colour;
    context.fillRect(x, y - SWATCH_CSS_PX / 2, SWATCH_CSS_PX, SWATCH_CSS_PX);
    context.fillStyle = theme.textMuted;
    context.fillText(label, x + 1.5 * SWATCH_CSS_PX, y);
    x += legendEntryCssPx(label);
  }
}

function drawTable(context: Context, { columns }: Report, widthsCssPx: number[], theme: Theme, top: number): void {
  const fitter = textFitter(canvasFont(12));
  let x = 0;
  columns.forEach(({ title, numeric, cells }, column) => {
    const width = widthsCssPx[column];
    context.textAlign = numeric ? 'right' : 'left';
    [title, ...cells].forEach((text, line) => {
      const y = top + line * LINE_CSS_PX;
      context.fillStyle = line === 0 ? theme.borderStrong : theme.grid;
      context.fillRect(x, y + LINE_CSS_PX / 2, width + (column + 1 < columns.length ? COLUMN_GAP_CSS_PX : 0), 1);
      context.fillStyle = line === 0 ? theme.textMuted : theme.text;
      context.fillText(fitter.fit(text, width), numeric ? x + width : x, y);
    });
    x += width + COLUMN_GAP_CSS_PX;
  });
  context.textAlign = 'left';
}

export function drawReport(report: Report, theme: Theme, pixelRatio: number): OffscreenCanvas {
  const { charts, columns } = report;
  const fitter = textFitter(canvasFont(12));
  const widthsCssPx = columns.map(({ title, cells }) =>
    Math.min(WIDEST_COLUMN_CSS_PX, Math.ceil(Math.max(...[title, ...cells].map((text) => fitter.widthCssPx(text))))),
  );
  const tableCssPx = widthsCssPx.reduce((sum, width) => sum + width + COLUMN_GAP_CSS_PX, -COLUMN_GAP_CSS_PX);
  const legendCssPx = report.legend.reduce((sum, { label }) => sum + legendEntryCssPx(label), 0);
  const widthCssPx = Math.max(
    legendCssPx,
    tableCssPx,
    fitter.widthCssPx(report.caption),
    ...charts.map((chart) => chart.widthCssPx),
  );
  widthsCssPx[0] += widthCssPx - tableCssPx;
  const tableLines = 1 + (columns[0]?.cells.length ?? 0);
  const chartsCssPx = charts.reduce((sum, chart) => sum + chart.heightCssPx + MARGIN_CSS_PX / 2, 0);
  const heightCssPx = chartsCssPx + (4 + tableLines) * LINE_CSS_PX;

  const canvas = new OffscreenCanvas(
    (widthCssPx + 2 * MARGIN_CSS_PX) * pixelRatio,
    (heightCssPx + 2 * MARGIN_CSS_PX) * pixelRatio,
  );
  const context = canvas.getContext('2d')!;
  context.fillStyle = theme.background;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(pixelRatio, pixelRatio);
  context.translate(MARGIN_CSS_PX, MARGIN_CSS_PX);
  context.textBaseline = 'middle';
  context.font = canvasFont(13, 600);
  context.fillStyle = theme.text;
  context.fillText(report.title, 0, LINE_CSS_PX / 4, widthCssPx);
  context.font = canvasFont(12);
  context.fillStyle = theme.textMuted;
  context.fillText(report.caption, 0, 1.25 * LINE_CSS_PX);
  let y = 2 * LINE_CSS_PX;
  for (const { image, widthCssPx: width, heightCssPx: height } of charts) {
    context.drawImage(image, 0, y, width, height);
    y += height + MARGIN_CSS_PX / 2;
  }
  drawLegend(context, report, theme, y + LINE_CSS_PX / 4);
  drawTable(context, report, widthsCssPx, theme, y + 1.5 * LINE_CSS_PX);
  context.fillStyle = theme.textMuted;
  context.fillText(report.footnote, 0, y + (1.5 + tableLines) * LINE_CSS_PX);
  return canvas;
}
