import { gzipSync } from 'node:zlib';
import { formatCount } from '../../src/model/units.ts';
import { EXPOSE_GC, withTab } from '../browser/tab.ts';
import { stepscope } from '../browser/viewers.ts';
import { traceFile } from '../inputs/files.ts';
import { formatMb, type Report } from '../report.ts';
import { sized, type Settings } from '../setting.ts';

const REOPENINGS = 20;
/** Allocators keep some pages for reuse, so a level never returns to the byte. */
const LEAK_TOLERANCE = 1.1;

export async function start(report: Report): Promise<void> {
  await report.add('Script of the start page, gzipped', () =>
    withTab(async (tab) => {
      const { page } = tab;
      const fetched = new Set<string>();
      page.on('request', (request) => fetched.add(request.url()));
      await stepscope('timeline').load(page);
      await tab.idle();
      const html = await (await fetch(page.url())).text();
      let [neededBytes, laterBytes] = [0, 0];
      for (const url of [...fetched].filter((each) => each.endsWith('.js'))) {
        const { length } = gzipSync(await (await fetch(url)).arrayBuffer());
        if (html.includes(url.slice(url.lastIndexOf('/')))) neededBytes += length;
        else laterBytes += length;
      }
      return {
        ours: `${formatCount(neededBytes / 1000)} KB; then ${formatCount(laterBytes / 1000)} KB in the background`,
        target: 'under 200 KB',
        met: neededBytes > 0 && neededBytes < 200_000,
      };
    }),
  );
}

/** It compares with the level after the first time, which has loaded and compiled the code. */
export async function leak(report: Report, settings: Settings): Promise<void> {
  const events = sized(settings, 1_000_000);
  await report.add(`Memory after opening and closing ${formatCount(events)} events ${REOPENINGS} times`, async () => {
    const path = await traceFile('xspace', events, settings.seed);
    return withTab(
      async (tab) => {
        const { page } = tab;
        const open = await stepscope('timeline').load(page);
        const levelAfter = async (times: number): Promise<number> => {
          for (let time = 0; time < times; time++) {
            await open(path);
            await page.getByRole('button', { name: /^Profile: / }).click();
            await page.getByRole('menuitem', { name: 'Close this profile' }).click();
            await page.waitForSelector('html[data-state=empty]', { state: 'attached' });
          }
          await tab.idle();
          await tab.collectGarbage();
          return tab.residentBytes('VmRSS');
        };
        const [emptyBytes, firstBytes, lastBytes] = [
          await levelAfter(0),
          await levelAfter(1),
          await levelAfter(REOPENINGS - 1),
        ];
        return {
          ours: formatMb(lastBytes),
          beside: `${formatMb(firstBytes)} after the first time; ${formatMb(emptyBytes)} before it`,
          target: 'within 10% of the first time',
          met: lastBytes <= firstBytes * LEAK_TOLERANCE,
        };
      },
      [EXPOSE_GC],
    );
  });
}
