// Writes the pictures of the README and the docs, from the built site and the bundled examples.
import { chromium, type Page } from '@playwright/test';
import { launchOptions } from './chromium.ts';
import { withSite } from './site-server.ts';

interface Picture {
  example: string;
  dark?: boolean;
  arrange?: (page: Page) => Promise<void>;
}

const showView =
  (name: string) =>
  (page: Page): Promise<void> =>
    page.getByRole('tab', { name, exact: true }).click();

const PICTURES: Record<string, Picture> = {
  timeline: { example: 'ResNet-50' },
  graph: { example: 'ResNet-50', dark: true, arrange: showView('Graph') },
  ops: { example: 'ResNet-50', arrange: showView('Ops') },
  memory: { example: 'ResNet-50', arrange: showView('Memory') },
  pipeline: { example: 'Input pipeline' },
  compare: { example: 'A regression' },
};
/** For the panels that fill in after the view. */
const SETTLE_MS = 2000;

const browser = await chromium.launch(launchOptions());
await withSite(async (address) => {
  for (const [name, { example, dark, arrange }] of Object.entries(PICTURES)) {
    const page = await browser.newPage({
      viewport: { width: 1440, height: 860 },
      deviceScaleFactor: 1.25,
      colorScheme: dark ? 'dark' : 'light',
    });
    await page.goto(address);
    await page.getByRole('button', { name: example }).click();
    await arrange?.(page);
    await page.waitForSelector('html[data-state=ready]');
    await page.mouse.move(0, 0);
    await page.waitForTimeout(SETTLE_MS);
    await page.screenshot({ path: `docs/images/${name}.png` });
    await page.close();
  }
}).finally(() => browser.close());
