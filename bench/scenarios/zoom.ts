import type { Page } from '@playwright/test';
import { max, quantile } from 'd3-array';
import { formatCount } from '../../src/model/units.ts';
import { withOpened } from '../browser/opening.ts';
import { frameTimesMs } from '../browser/probes.ts';
import { stepscope } from '../browser/viewers.ts';
import { costGraphFile, realFile, traceFile } from '../inputs/files.ts';
import { formatMs, type Report } from '../report.ts';
import { sized, type Settings } from '../setting.ts';

const MOVES = 90;
const FRAME_BUDGET_MS = 20;
const WHEEL_CSS_PX = 10;
const SWEEP_CSS_PX = 450;

interface Point {
  x: number;
  y: number;
}

/** In the upper part of the view's largest canvas, where the first lanes are. */
export function pointInView(page: Page): Promise<Point> {
  return page.evaluate(() => {
    const boxes = Array.from(document.querySelectorAll('#view canvas'), (canvas) => canvas.getBoundingClientRect());
    const [{ x, y, width, height }] = boxes.sort((a, b) => b.width * b.height - a.width * a.height);
    return { x: x + width * 0.45, y: y + height * 0.2 };
  });
}

async function holding(page: Page, key: string, act: () => Promise<void>): Promise<void> {
  await page.keyboard.down(key);
  await act();
  await page.keyboard.up(key);
}

/** The browser delivers one mouse event a frame, so each gesture lasts at least `MOVES` frames. */
const GESTURES: Record<string, (page: Page, from: Point) => Promise<void>> = {
  // In, then most of the way out again, so that the pan has far to go and much to draw.
  Zoom: (page) =>
    holding(page, 'Control', async () => {
      for (let move = 0; move < MOVES; move++)
        await page.mouse.wheel(0, move < MOVES * 0.6 ? -WHEEL_CSS_PX : WHEEL_CSS_PX);
    }),
  Pan: (page, from) =>
    holding(page, 'Shift', async () => {
      await page.mouse.down();
      await sweep(page, from, 0);
      await page.mouse.up();
    }),
  Hover: (page, from) => sweep(page, from, 100),
};

async function sweep(page: Page, { x, y }: Point, downCssPx: number): Promise<void> {
  for (let move = 1; move <= MOVES; move++) {
    await page.mouse.move(x + (SWEEP_CSS_PX * move) / MOVES, y + (downCssPx * move) / MOVES);
  }
}

export async function zoom(report: Report, settings: Settings): Promise<void> {
  const [events, nodes] = [sized(settings, 10_000_000), sized(settings, 200_000)];
  const subjects = [
    ['a real while loop of 116,507 events', 'timeline', () => realFile('large/lstm_while_long.run_metadata.pb.gz')],
    [`${formatCount(events)} events`, 'timeline', () => traceFile('xspace', events, settings.seed)],
    [`a graph of ${formatCount(nodes)} nodes`, 'graph', () => costGraphFile(nodes, settings.seed)],
  ] as const;
  for (const [title, view, file] of subjects) {
    await report.addSeveral(`Gestures on ${title}`, async () =>
      withOpened(stepscope(view), await file(), async ({ page }) => {
        const from = await pointInView(page);
        for (const [name, gesture] of Object.entries(GESTURES)) {
          await report.add(`${name} on ${title}`, async () => {
            await page.mouse.move(from.x, from.y);
            const timesMs = await frameTimesMs(page, () => gesture(page, from));
            const mostMs = quantile(timesMs, 0.95) ?? NaN;
            return {
              ours: `95% of ${timesMs.length} frames within ${formatMs(mostMs)}; longest ${formatMs(max(timesMs) ?? NaN)}`,
              target: `${FRAME_BUDGET_MS} ms`,
              met: mostMs <= FRAME_BUDGET_MS,
            };
          });
        }
      }),
    );
  }
}
