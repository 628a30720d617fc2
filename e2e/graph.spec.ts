import { readFileSync } from 'node:fs';
import { examplePath, fixturePath } from '../test/files.ts';
import { expect, inspector, open, searchBox, showView, test } from './page.ts';

const RESNET = examplePath('resnet50.run_metadata.pb');
const ESTIMATED = fixturePath('estimated.cost_graph.pbtxt');
const COSTLIEST = 'gradients/stage4/block1/conv2/Conv2D_grad/Conv2DBackpropFilter';

const canvas = (page) => page.getByRole('application', { name: /^Graph of/ });
const expectBoxes = (page, count) => expect(canvas(page)).toHaveAccessibleName(new RegExp(`^Graph of ${count} box`));
const crumbs = (page) => page.getByRole('navigation', { name: 'Place in the graph' }).getByRole('listitem');
const analysis = (page) => page.getByRole('region', { name: 'Graph analysis' });
const textFile = (text) => ({ name: 'graph', mimeType: 'text/plain', buffer: Buffer.from(text) });

async function jumpTo(page, name) {
  await searchBox(page).fill(name);
  await searchBox(page).press('Enter');
  await expect(crumbs(page).last()).toHaveText(name.split('/').at(-1));
}

async function exported(page, format) {
  await page.getByRole('button', { name: 'Export the graph' }).click();
  const download = page.waitForEvent('download');
  await page.getByRole('menuitem', { name: format }).click();
  return readFileSync(await (await download).path());
}

/** Moves the pointer to the middle of the canvas until the hover card names what is there. */
async function hoverMiddle(page, name) {
  await expect(async () => {
    const { x, y, width, height } = await canvas(page).boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2, { steps: 2 });
    await expect(page.getByRole('tooltip').locator('strong')).toHaveText(name, { timeout: 500 });
  }).toPass();
}

test("goes from ResNet-50's costliest op in the timeline to the same node in the graph", async ({ page }) => {
  await open(page, RESNET);
  await inspector(page)
    .getByRole('button', { name: /Conv2DBackpropFilter/ })
    .first()
    .click();
  await expect(inspector(page)).toContainText(COSTLIEST);
  await showView(page, 'Graph');
  await expect(page.getByRole('button', { name: /of 1,138 nodes/ })).toBeVisible();
  await expect(crumbs(page)).toHaveText(['Cost graph', ...COSTLIEST.split('/')]);
  await hoverMiddle(page, 'Conv2DBackpropFilter');
  await expect(page.getByRole('tooltip')).toContainText('42.8 ms');

  await analysis(page).getByText('compute_cost', { exact: true }).click();
  await expect(analysis(page)).toContainText('912 ms');
});

test('opens and closes scopes by keyboard and by pointer, keeping its place', async ({ page }) => {
  await open(page, RESNET, 'graph');
  await expectBoxes(page, 14);
  await canvas(page).focus();
  for (let step = 0; step < 4; step++) await page.keyboard.press('ArrowDown');
  await expect(crumbs(page).last()).toHaveText('stage1');
  await page.keyboard.press('Enter');
  await expectBoxes(page, 16);
  await page.keyboard.press('ArrowDown');
  await expect(crumbs(page)).toHaveText(['Cost graph', 'stage1', 'block1']);
  await page.keyboard.press('Backspace');
  await expectBoxes(page, 14);

  await page.keyboard.press('f');
  await hoverMiddle(page, 'stage1');
  await canvas(page).dblclick();
  await expectBoxes(page, 16);
});

test('follows the selection when docked under the timeline', async ({ page }) => {
  await open(page, RESNET);
  await page.getByRole('button', { name: /Dock the graph/ }).click();
  await expectBoxes(page, 14);
  await inspector(page)
    .getByRole('button', { name: /Conv2DBackpropFilter/ })
    .first()
    .click();
  await expect(crumbs(page).last()).toHaveText('Conv2DBackpropFilter');
});

test('shows every field of a cost graph, and answers what if', async ({ page }) => {
  await open(page, ESTIMATED, 'graph');
  await expect(analysis(page)).toContainText('126 µs');
  await jumpTo(page, 'dense/MatMul');
  await expect(inspector(page).getByRole('region', { name: 'Cost graph' })).toContainText(
    /compute_cost100 µs.*compute_time70 µs.*memory_time30 µs.*Temporary memory2 KiB.*Persistent memory1 KiB.*inaccurateyes/,
  );
  await analysis(page).getByRole('button', { name: 'Try it' }).click();
  await expect(analysis(page).getByRole('status')).toContainText('at least 86 µs');
  await expect(analysis(page).getByRole('row')).toHaveText([/Node/, /input/, /side/, /out/]);

  await page.getByLabel('Colour', { exact: true }).selectOption('outputBytes');
  await analysis(page).getByText('Ranking').click();
  await expect(analysis(page).getByRole('row').nth(1)).toContainText('input4 KiB');
  await analysis(page).getByText('Totals').click();
  await expect(page.getByRole('region', { name: 'Aggregated costs' })).toContainText('flops8192joules0.1');
});

test('filters, narrows to neighbours, and says when nothing is left', async ({ page }) => {
  await open(page, ESTIMATED, 'graph');
  await jumpTo(page, 'side');
  await inspector(page).getByRole('button', { name: 'Upstream' }).click();
  await expectBoxes(page, 2);
  await inspector(page).getByRole('button', { name: 'Neighbours' }).click();
  await page.getByLabel('Depth').selectOption('1');
  await expectBoxes(page, 3);
  await page.getByRole('button', { name: 'Show the whole graph' }).click();
  await page.getByRole('button', { name: '5 of 5 nodes' }).click();
  await page.getByRole('checkbox', { name: 'GPU:0' }).check();
  await expectBoxes(page, 2);
  const leastTime = page.getByRole('spinbutton', { name: /at least/ });
  await leastTime.pressSequentially('0.05');
  await expect(leastTime).toHaveValue('0.05');
  await leastTime.fill('1000');
  await expect(page.getByRole('heading', { name: 'No node passes the filters' })).toBeVisible();
  await page.getByRole('dialog').getByRole('button', { name: 'Clear the filters' }).click();
  await expectBoxes(page, 4);
});

test('opens the function of a call, and leads back', async ({ page }) => {
  await open(
    page,
    textFile(`
    node { name: "x" op: "Placeholder" }
    node { name: "y" op: "Placeholder" }
    node { name: "sum" op: "Add" input: "x" input: "y" }
    node { name: "call" op: "PartitionedCall" input: "sum" attr { key: "f" value { func { name: "negate" } } } }
    library { function { signature { name: "negate" } node_def { name: "inner" op: "Neg" } } }`),
    'graph',
  );
  await jumpTo(page, 'call');
  await canvas(page).press('Enter');
  await expectBoxes(page, 1);
  await expect(crumbs(page).last()).toHaveText('negate');
  await crumbs(page).first().getByRole('button').click();
  await expectBoxes(page, 4);
});

test('exports what is shown, with names kept as text', async ({ page }) => {
  await open(page, textFile('node { name: "<b>&\\001" op: "Add" input: "x" } node { name: "x" op: "Neg" }'), 'graph');
  const svg = (await exported(page, 'SVG')).toString();
  const texts = await page.evaluate((source) => {
    const picture = new DOMParser().parseFromString(source, 'image/svg+xml');
    return [...picture.querySelectorAll('text, parsererror')].map(({ textContent }) => textContent);
  }, svg);
  expect(texts.sort()).toEqual(['<b>&\ufffd', 'Add', 'Neg', 'x']);
  const png = await exported(page, 'PNG');
  expect(png.readUInt32BE(16)).toBe(2 * Number(/width="(\d+)"/.exec(svg)![1]));
  expect((await exported(page, 'Graphviz DOT')).toString()).toMatch(/^digraph [^]* -> /);
});

test('says why a profile has no graph', async ({ page }) => {
  await open(page, fixturePath('healthy.model.pb'), 'graph');
  await expect(page.getByRole('heading', { name: 'This profile holds no graph' })).toBeVisible();
});
