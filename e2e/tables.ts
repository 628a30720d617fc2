import { readFileSync } from 'node:fs';

/** The rows in sight, without the header. */
export const rowsOf = (page, name) => page.getByRole('grid', { name }).getByRole('rowgroup').getByRole('row');

/** Picks an item of the view's Export menu, and reads the file that the page hands over. */
export async function exportAs(page, item) {
  await page.getByRole('tabpanel').getByRole('button', { name: 'Export' }).click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('menuitem', { name: item }).click(),
  ]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}
