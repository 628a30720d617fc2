// What users keep must open in every later release. Add fixtures for a new version; never write these again.
import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { fixturePath } from '../test/files.ts';
import { chooseFiles, expect, expectState, focusInAddress, searchBox, selectedHeading, test, upload } from './page.ts';

const stored = (name) => readFileSync(fixturePath(`stored/${name}`));
const link = (name) => stored(name).toString().trim();
const exportedPage = () => gunzipSync(stored('v1.page.html.gz'));

/** All the fixtures were made of one view. */
async function expectWhole(page) {
  await expectState(page, 'ready');
  await expect(page.getByRole('tab', { name: 'Ops', selected: true })).toBeVisible();
  await expect(selectedHeading(page)).toHaveText('block3/Conv2D');
  await expect(searchBox(page)).toHaveValue('block');
  await expect(page.getByRole('alert')).toHaveCount(0);
  // Typing makes the page write its own state, so this is not just the address that it was given.
  await searchBox(page).fill('restored');
  const { viewport } = focusInAddress({ url: () => `x:${link('v1.link.txt')}` });
  expect(viewport).toBeDefined();
  await expect.poll(() => focusInAddress(page)).toMatchObject({ search: 'restored', viewport });
}

/** Runs in the page, and makes the database as version 1 did. In the fixture, each Blob is base64. */
function storeEntry(entry) {
  for (const file of entry.files)
    file.blob = new Blob([Uint8Array.from(atob(file.blob), (byte) => byte.charCodeAt(0))]);
  const request = indexedDB.open('stepscope', 1);
  request.addEventListener('upgradeneeded', () =>
    request.result.createObjectStore('profiles', { keyPath: 'key' }).put(entry),
  );
  return new Promise((resolve) => request.addEventListener('success', () => resolve(request.result.close())));
}

test('a link of version 1 opens', async ({ page }) => {
  await page.goto(`./${link('v1.link.txt')}`);
  await expectWhole(page);
});

test('a recent profile of version 1 is listed, and is found by a link to its hash', async ({ page }) => {
  await page.goto('./icon.svg');
  await page.evaluate(storeEntry, JSON.parse(stored('v1.recent.json').toString()));
  await page.goto('./');
  await expect(page.getByRole('region', { name: 'Recent' })).toContainText('convnet_after.run_metadata.pb');
  await page.goto(`./${link('v1.hash-link.txt')}`);
  await expectWhole(page);
});

test('a file still has the hash that a link of version 1 gave it', async ({ page }) => {
  await page.goto(`./${link('v1.hash-link.txt')}`);
  await expect(page.getByText('This link needs')).toBeVisible();
  const [{ blob }] = JSON.parse(stored('v1.recent.json').toString()).files;
  await chooseFiles(page, upload('renamed', Buffer.from(blob, 'base64')));
  await expectWhole(page);
});

test('an exported page of version 1 opens from disk, and when dropped on this viewer', async ({ page }, testInfo) => {
  const path = testInfo.outputPath('step.html');
  writeFileSync(path, exportedPage());
  await page.goto(pathToFileURL(path).href);
  await expectWhole(page);
  await page.goto('./');
  await chooseFiles(page, path);
  await expectWhole(page);
  expect(page.url()).not.toContain('%22data%22');
});

test('an exported page under another name is named for what it is', async ({ page }) => {
  await page.goto('./');
  await chooseFiles(page, upload('step', exportedPage()));
  await expect(page.getByRole('alert')).toContainText('a page that Stepscope exported');
});
