import type { Page } from '@playwright/test';
import { within } from './tab.ts';

const RESULT_LIMIT_MS = 30_000;

/** What it returns gives the longest task of the main thread since now; 0 if none took over 50 ms. */
export async function watchBlocking(page: Page): Promise<() => Promise<number>> {
  const watch = await page.evaluateHandle(() => {
    const state = { longestMs: 0 };
    new PerformanceObserver((tasks) => {
      for (const { duration } of tasks.getEntries()) state.longestMs = Math.max(state.longestMs, duration);
    }).observe({ type: 'longtask' });
    return state;
  });
  return () => watch.evaluate(({ longestMs }) => longestMs);
}

/** The time between frames during a gesture. Fails if the gesture changed nothing in sight. */
export async function frameTimesMs(page: Page, gesture: () => Promise<void>): Promise<number[]> {
  const before = await page.screenshot();
  const watch = await page.evaluateHandle(() => {
    const state = { timesMs: [] as number[], running: true, mutated: false };
    // A hover card can come and go, and leave the picture as it was.
    new MutationObserver(() => (state.mutated = true)).observe(document.body, { childList: true, subtree: true });
    const onFrame = (timeMs: number): void => {
      state.timesMs.push(timeMs);
      if (state.running) requestAnimationFrame(onFrame);
    };
    requestAnimationFrame(onFrame);
    return state;
  });
  await gesture();
  const { timesMs, mutated } = await watch.evaluate((state) => Object.assign(state, { running: false }));
  if (!mutated && before.equals(await page.screenshot())) throw new Error('the picture did not change');
  return timesMs.slice(1).map((timeMs, frame) => timeMs - timesMs[frame]);
}

/** A result is there once this element's label or text has changed, and matches. */
export interface Result {
  selector: string;
  text: RegExp;
}

/** From the last key, click or edit of `act` to the frame that shows its result. */
export async function resultMs(page: Page, result: Result, act: () => Promise<unknown>): Promise<number> {
  const watch = await page.evaluateHandle(({ selector, text }) => {
    const textNow = (): string | undefined => {
      const element = document.querySelector(selector);
      return element ? `${element.ariaLabel ?? ''} ${element.textContent}` : undefined;
    };
    const before = textNow();
    const listening = new AbortController();
    let inputMs = NaN;
    for (const type of ['keydown', 'input', 'pointerdown', 'pointermove', 'pointerup']) {
      addEventListener(type, (event) => (inputMs = event.timeStamp), { capture: true, signal: listening.signal });
    }
    const elapsedMs = new Promise<number>((resolve) => {
      const onFrame = (): void => {
        const now = textNow();
        if (now === undefined || now === before || !text.test(now)) return void requestAnimationFrame(onFrame);
        listening.abort();
        // A task that is queued in a frame runs once that frame is painted.
        setTimeout(() => resolve(performance.now() - inputMs));
      };
      onFrame();
    });
    return { elapsedMs };
  }, result);
  await act();
  return within(
    RESULT_LIMIT_MS,
    watch.evaluate(({ elapsedMs }) => elapsedMs),
  );
}
