import type { Page } from '@playwright/test';
import { max, quantile, range } from 'd3-array';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatCount } from '../../src/model/units.ts';
import { withOpened } from '../browser/opening.ts';
import { frameTimesMs, resultMs, type Result } from '../browser/probes.ts';
import { stepscope } from '../browser/viewers.ts';
import { costGraphFile, realFile, traceFile } from '../inputs/files.ts';
import { formatMs, type Report } from '../report.ts';
import { sized, type Settings } from '../setting.ts';

const MOVES = 240;
const MOVE_INTERVAL_MS = 8;
const FRAME_BUDGET_MS = 20;
const WHEEL_CSS_PX = 4;
const SWEEP_CSS_PX = 450;

export const NEW_GRAPH_PICTURE: Result = { selector: '[aria-busy=false] [role=application]', text: /^Graph of/ };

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

/** The fields of the protocol's `Input.dispatchMouseEvent`. */
interface MouseInput extends Point {
  type: 'mouseWheel' | 'mouseMoved' | 'mousePressed' | 'mouseReleased';
  modifiers?: number;
  button?: 'left';
  deltaX?: number;
  deltaY?: number;
}

const CONTROL = 2;
const SHIFT = 8;
const DRAGGING = { button: 'left', modifiers: SHIFT } as const;

const GESTURES: Record<string, (from: Point) => MouseInput[]> = {
  // In, then most of the way out again, so that the pan has far to go and much to draw.
  Zoom: (from) =>
    range(MOVES).map((move) => {
      const deltaY = move < MOVES * 0.6 ? -WHEEL_CSS_PX : WHEEL_CSS_PX;
      return { ...from, type: 'mouseWheel', modifiers: CONTROL, deltaX: 0, deltaY };
    }),
  Pan: (from) => [
    { ...from, ...DRAGGING, type: 'mousePressed' },
    ...sweep(from, 0).map((move) => ({ ...move, ...DRAGGING })),
    { ...from, ...DRAGGING, x: from.x + SWEEP_CSS_PX, type: 'mouseReleased' },
  ],
  Hover: (from) => sweep(from, 100),
};

function sweep({ x, y }: Point, downCssPx: number): MouseInput[] {
  return range(1, MOVES + 1).map((move) => ({
    type: 'mouseMoved',
    x: x + (SWEEP_CSS_PX * move) / MOVES,
    y: y + (downCssPx * move) / MOVES,
  }));
}

/** At a mouse's own pace. Waiting for each event's answer would leave idle frames, which flatter the percentile. */
async function perform(page: Page, inputs: MouseInput[]): Promise<void> {
  const session = await page.context().newCDPSession(page);
  const sent: Promise<unknown>[] = [];
  for (const input of inputs) {
    sent.push(session.send('Input.dispatchMouseEvent', input));
    await sleep(MOVE_INTERVAL_MS);
  }
  await Promise.all(sent);
}

async function flatten(page: Page): Promise<void> {
  await resultMs(page, NEW_GRAPH_PICTURE, () => page.getByRole('radio', { name: 'Flat' }).click());
}

export async function zoom(report: Report, settings: Settings): Promise<void> {
  const [events, nodes] = [sized(settings, 10_000_000), sized(settings, 200_000)];
  const subjects = [
    ['a real while loop of 116,507 events', 'timeline', () => realFile('large/lstm_while_long.run_metadata.pb.gz')],
    [`${formatCount(events)} events`, 'timeline', () => traceFile('xspace', events, settings.seed)],
    [`a graph of ${formatCount(nodes)} nodes`, 'graph', () => costGraphFile(nodes, settings.seed)],
    [`that graph, flat`, 'graph', () => costGraphFile(nodes, settings.seed), flatten],
  ] as const;
  for (const [title, view, file, prepare] of subjects) {
    await report.addSeveral(`Gestures on ${title}`, async () =>
      withOpened(stepscope(view), await file(), async (tab) => {
        const { page } = tab;
        await prepare?.(page);
        await tab.idle();
        const from = await pointInView(page);
        for (const [name, gesture] of Object.entries(GESTURES)) {
          await report.add(`${name} on ${title}`, async () => {
            await page.mouse.move(from.x, from.y);
            const timesMs = await frameTimesMs(page, () => perform(page, gesture(from)));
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
