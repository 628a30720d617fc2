import { copyFileSync } from 'node:fs';
import { examplePath, fixturePath } from '../test/files.ts';
import { chooseFiles, expect, expectState, inspector, open, test } from './page.ts';

const recent = (page) => page.getByRole('region', { name: 'Recent' });

async function closeProfile(page) {
  await page.getByRole('button', { name: /^Profile:/ }).click();
  await page.getByRole('menuitem', { name: 'Close this profile' }).click();
}

test('recent profiles outlive their files, and can be forgotten', async ({ page }, testInfo) => {
  const path = testInfo.outputPath('step.pb');
  copyFileSync(examplePath('resnet50.run_metadata.pb'), path);
  await open(page, path);
  await closeProfile(page);
  await expect(recent(page).getByRole('listitem')).toHaveCount(1);
  copyFileSync(fixturePath('mlp.run_metadata.pb'), path);
  await chooseFiles(page, path);
  await expectState(page, 'ready');
  await closeProfile(page);
  await expect(recent(page).getByRole('listitem')).toHaveCount(2);

  await page.reload();
  await recent(page)
    .getByRole('button', { name: /935 KiB/ })
    .click();
  await expect(inspector(page)).toContainText('1,137');
  await closeProfile(page);
  await recent(page).getByRole('button', { name: 'Forget step.pb' }).first().click();
  await expect(recent(page).getByRole('listitem')).toHaveCount(1);
  await recent(page).getByRole('button', { name: 'Forget all' }).click();
  await expect(recent(page)).toHaveCount(0);
});

for (const [what, sabotage] of [
  ['blocked', 'IDBFactory.prototype.open = () => { throw new DOMException("denied", "SecurityError"); }'],
  ['full', 'IDBObjectStore.prototype.put = () => { throw new DOMException("full", "QuotaExceededError"); }'],
]) {
  test(`a ${what} store breaks nothing`, async ({ page }) => {
    await page.addInitScript(sabotage);
    await open(page, fixturePath('mlp.run_metadata.pb'));
    await expect(page).toHaveURL(/hash/);
    await page.reload();
    await expect(page.getByText('This link needs mlp.run_metadata.pb')).toBeVisible();
    await expect(page.getByRole('alert')).toHaveCount(0);
  });
}
