import type { Page } from '@playwright/test';
import { formatCount } from '../../src/model/units.ts';
import { withOpened } from '../browser/opening.ts';
import { resultMs, watchBlocking, type Result } from '../browser/probes.ts';
import { stepscope } from '../browser/viewers.ts';
import { realFile, traceFile } from '../inputs/files.ts';
import { formatBlocking, formatMs, type Report } from '../report.ts';
import { sized, type Settings } from '../setting.ts';
import { pointInView } from './zoom.ts';

const BUDGET_MS = 100;
const INSPECTOR = '[aria-label=Inspector]:is(aside, [role=complementary])';

interface Action {
  title: string;
  /** Not timed. */
  prepare?: (page: Page) => Promise<unknown>;
  act: (page: Page) => Promise<unknown>;
  result: Result;
}

const searchBox = (page: Page): ReturnType<Page['getByRole']> =>
  page.getByRole('searchbox', { name: 'Search', exact: true });

function switchTo(view: string): Action {
  return {
    title: `Switch to the ${view} view`,
    act: (page) => page.getByRole('tab', { name: view, exact: true }).click(),
    result: { selector: '[data-state=ready] [aria-label=Views] [aria-selected=true]', text: new RegExp(view) },
  };
}

/** In this order, each from where the last left the page. */
const TRACE_ACTIONS: Action[] = [
  {
    title: 'Search',
    act: (page) => searchBox(page).fill('Conv2D'),
    result: { selector: '[role=search] output', text: /[1-9]/ },
  },
  {
    title: 'Select an op',
    act: (page) => page.keyboard.press('Enter'),
    result: { selector: INSPECTOR, text: /Conv2D.*Duration/s },
  },
  {
    title: 'Total a range',
    async prepare(page) {
      await searchBox(page).fill('');
      await page.keyboard.press('Escape');
      await page.keyboard.press('Escape');
      await page.keyboard.press('0');
    },
    async act(page) {
      const { x, y } = await pointInView(page);
      await page.mouse.move(x - 200, y);
      await page.mouse.down();
      await page.mouse.move(x + 400, y);
      await page.mouse.up();
    },
    result: { selector: '[aria-label=Range][aria-busy=false] ol', text: /×/ },
  },
  { ...switchTo('Ops'), prepare: (page) => page.keyboard.press('Escape') },
  {
    title: 'Group the table by node',
    act: (page) => page.getByRole('radio', { name: 'Node', exact: true }).click(),
    result: { selector: '[role=grid][aria-label=Ops] [aria-rowindex="2"]', text: /block_/ },
  },
  {
    title: 'Sort the table',
    act: (page) => page.getByRole('columnheader').first().getByRole('button').click(),
    result: { selector: '[role=grid][aria-label=Ops] [aria-rowindex="2"]', text: /block_/ },
  },
  switchTo('Memory'),
  switchTo('Timeline'),
];

const NEW_PICTURE: Result = { selector: '[aria-busy=false] [role=application]', text: /^Graph of/ };

const GRAPH_ACTIONS: Action[] = [
  {
    title: 'Open a scope',
    async prepare(page) {
      await page.getByRole('application').focus();
      await page.keyboard.press('ArrowDown');
    },
    act: (page) => page.keyboard.press('Enter'),
    result: NEW_PICTURE,
  },
];

async function timeActions(report: Report, subject: string, view: string, path: string, list: Action[]): Promise<void> {
  await withOpened(stepscope(view), path, async (tab) => {
    const { page } = tab;
    for (const { title, prepare, act, result } of list) {
      await report.add(`${title}, ${subject}`, async () => {
        await prepare?.(page);
        await tab.idle();
        const longestBlockMs = await watchBlocking(page);
        const ms = await resultMs(page, result, () => act(page));
        await tab.idle();
        const blockMs = await longestBlockMs();
        return {
          ours: `${formatMs(ms)}; ${formatBlocking(blockMs)}`,
          target: `${BUDGET_MS} ms`,
          met: ms <= BUDGET_MS && blockMs <= BUDGET_MS,
        };
      });
    }
  });
}

export async function actions(report: Report, settings: Settings): Promise<void> {
  const events = sized(settings, 1_000_000);
  const subject = `${formatCount(events)} events`;
  await report.addSeveral(`Actions on ${subject}`, async () =>
    timeActions(report, subject, 'timeline', await traceFile('step-stats', events, settings.seed), TRACE_ACTIONS),
  );
  await report.addSeveral('Actions on a graph', async () => {
    const path = await realFile('large/transformer_64.run_metadata.pb.gz');
    await timeActions(report, 'a real graph of 14,999 nodes', 'graph', path, GRAPH_ACTIONS);
  });
}
