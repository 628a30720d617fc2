import { chromium, type CDPSession, type Page } from '@playwright/test';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchOptions } from '../../scripts/chromium.ts';
import { versions } from '../report.ts';

const VIEWPORT = { width: 1440, height: 900 };
const EXTRA_ARGS = [
  // Unlike intercepting requests, this keeps every page off the network without slowing what it may load.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--no-proxy-server',
];
export const EXPOSE_GC = '--js-flags=--expose-gc';
const IDLE_SAMPLE_MS = 250;
const IDLE_CPU_SHARE = 0.15;
const LONGEST_IDLE_WAIT_MS = 20_000;

/** The one tab of a browser of its own. Workers run in its process, so its figures include them. */
export class Tab {
  readonly page: Page;
  private readonly browser: CDPSession;

  constructor(page: Page, browser: CDPSession) {
    this.page = page;
    this.browser = browser;
  }

  /** The most that it has held (`VmHWM`), or what it holds now (`VmRSS`). NaN where there is no /proc. */
  async residentBytes(field: 'VmHWM' | 'VmRSS'): Promise<number> {
    const sizes = (await this.renderers())
      .map(({ id }) => `/proc/${id}/status`)
      .filter((path) => existsSync(path))
      .map((path) => 1024 * Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(path, 'utf8'))?.[1] ?? 0));
    return sizes.length > 0 ? Math.max(...sizes) : NaN;
  }

  /** Waits until the work that goes on after a paint has ended. */
  async idle(): Promise<void> {
    const cpuMs = async (): Promise<number> =>
      (await this.renderers()).reduce((sum, { cpuTime }) => sum + cpuTime * 1000, 0);
    let beforeMs = await cpuMs();
    for (let waitedMs = 0; waitedMs < LONGEST_IDLE_WAIT_MS; waitedMs += IDLE_SAMPLE_MS) {
      await sleep(IDLE_SAMPLE_MS);
      const nowMs = await cpuMs();
      if (nowMs - beforeMs < IDLE_SAMPLE_MS * IDLE_CPU_SHARE) return;
      beforeMs = nowMs;
    }
  }

  /** Needs `EXPOSE_GC`. */
  async collectGarbage(): Promise<void> {
    await this.page.evaluate('gc()');
    for (const worker of this.page.workers()) await worker.evaluate('gc()');
    await this.idle();
  }

  private async renderers(): Promise<{ id: number; cpuTime: number }[]> {
    const { processInfo } = await this.browser.send('SystemInfo.getProcessInfo');
    return processInfo.filter(({ type }) => type === 'renderer');
  }
}

export async function withTab<Result>(measure: (tab: Tab) => Promise<Result>, flags: string[] = []): Promise<Result> {
  const options = launchOptions();
  const browser = await chromium.launch({ ...options, args: [...(options.args ?? []), ...EXTRA_ARGS, ...flags] });
  try {
    versions.set('Chromium and its DevTools', browser.version());
    const page = await browser.newPage({ viewport: VIEWPORT, serviceWorkers: 'block' });
    // tsx wraps named functions in a call to this, also those that are sent to the page.
    await page.addInitScript('globalThis.__name = (named) => named');
    return await measure(new Tab(page, await browser.newBrowserCDPSession()));
  } finally {
    await browser.close();
  }
}

export async function within<Result>(limitMs: number, pending: Promise<Result>): Promise<Result> {
  const timer = new AbortController();
  const expired = sleep(limitMs, null, { signal: timer.signal }).then(() => {
    throw new Error(`not done after ${limitMs / 1000} s`);
  });
  try {
    return await Promise.race([pending, expired]);
  } finally {
    timer.abort();
  }
}
