import { readFileSync } from 'node:fs';
import { examplePath, fixturePath } from '../test/files.ts';
import { expect, open, searchBox, test } from './page.ts';

const row = (page, name) => page.getByRole('treeitem', { name });
const currentField = (page) => page.getByRole('region', { name: 'Current field' });

test('the keyboard opens fields, down to an exact 64-bit value', async ({ page }) => {
  const text = 'dev_stats { node_stats { node_name: "a" all_start_nanos: 1798907624007236725 } node_stats { } }';
  await open(page, { name: 'step', mimeType: 'text/plain', buffer: Buffer.from(text) }, 'raw');
  await page.getByRole('tree').focus();
  for (const key of ['End', 'ArrowUp', 'ArrowRight']) await page.keyboard.press(key);
  await expect(row(page, /^all_start_nanos 1798907624007236725/)).toBeVisible();
  for (const key of ['ArrowDown', 'ArrowDown']) await page.keyboard.press(key);
  await expect(currentField(page)).toContainText('dev_stats[0].node_stats[0].all_start_nanos');

  await expect(row(page, /^thread_id/)).toHaveCount(0);
  await page.getByLabel('Show defaults').check();
  await expect(row(page, /^thread_id 0 default/)).toBeVisible();
});

test('a search steps through its matches, and a record selects its op', async ({ page }) => {
  await open(page, examplePath('resnet50.run_metadata.pb'), 'raw');
  await searchBox(page).fill('/^train.momentum$/');
  await expect(currentField(page)).toContainText('step_stats.dev_stats[0].node_stats[2].node_name');
  await searchBox(page).press('Enter');
  await expect(currentField(page)).toContainText('cost_graph.node[');
  await expect(page.getByRole('treeitem', { selected: true })).toBeInViewport();
  await page.getByRole('button', { name: 'Select this op' }).click();
  await page.getByRole('button', { name: 'Find the selected op' }).click();
  await expect(searchBox(page)).toHaveValue('train/momentum');
});

test('a field is copied as text and saved as JSON', async ({ page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await open(page, fixturePath('mlp.run_metadata.pb'), 'raw');
  await row(page, /^cost_graph/).click();
  await page.getByRole('button', { name: 'Copy', exact: true }).click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/^node:? \{\n {2}name: "_SOURCE"/);

  await page.getByText('JSON', { exact: true }).click();
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  expect(JSON.parse(readFileSync(await (await download).path(), 'utf8')).node).toHaveLength(54);
});
