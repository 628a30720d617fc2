import { randomLcg } from 'd3-random';
import { expect, expectState, test } from './page.ts';

const MOVES = Number(process.env.WALK_MOVES ?? 45);
const KEYS = [
  ...'1 2 3 4 5 6 7 8 w a s d f 0 + - , . [ ] i'.split(' '),
  'Escape',
  'Enter',
  'Space',
  'Tab',
  'ArrowDown',
  'ArrowRight',
  'ArrowLeft',
  'End',
];
const CONTROLS =
  ':is(main, aside, [role=menu], [role=dialog]) :is(button, input, select, summary, [role=row], [role^=menuitem], [role=treeitem]):visible:not(:disabled)';

for (const [index, example] of [
  'ResNet-50',
  'Three towers',
  'Keras CNN',
  'Input pipeline',
  'A regression',
  'SavedModel',
].entries()) {
  test(`a seeded random walk through ${example} logs no error`, async ({ page }) => {
    test.setTimeout(60_000 + MOVES * 1500);
    const random = randomLcg(Number(process.env.WALK_SEED ?? 1) * 100 + index);
    const pick = (items) => items[Math.floor(random() * items.length)];
    const somewhere = (): [number, number] => [
      random() * 0.7 * page.viewportSize()!.width,
      90 + random() * (page.viewportSize()!.height - 100),
    ];
    // A control can be covered or gone by the time it is reached; that is no fault.
    const tolerate = (action) => action.catch(() => {});
    async function useControl() {
      const controls = page.locator(CONTROLS);
      const control = controls.nth(Math.floor(random() * (await controls.count())));
      const kind = await tolerate(control.evaluate((element: any) => element.type, null, { timeout: 500 }));
      if (kind === 'select-one')
        return tolerate(control.selectOption({ index: Math.floor(random() * 3) }, { timeout: 500 }));
      return tolerate(control.click({ timeout: 500 }));
    }
    const moves = [
      useControl,
      useControl,
      useControl,
      () =>
        tolerate(
          page
            .getByRole('tab')
            .nth(Math.floor(random() * 8))
            .click({ timeout: 500 }),
        ),
      () => page.keyboard.press(pick(KEYS)),
      () => page.keyboard.press(pick(KEYS)),
      () => page.mouse.click(...somewhere(), { clickCount: pick([1, 2]) }),
      async () => {
        await page.mouse.move(...somewhere());
        await page.mouse.down();
        await page.mouse.move(...somewhere(), { steps: 3 });
        await page.mouse.up();
      },
      () => page.mouse.wheel(random() * 400 - 200, random() * 1000 - 500),
      () =>
        tolerate(
          page
            .getByRole('search')
            .getByRole('searchbox')
            .fill(pick(['', '', 'conv', '/(/', 'Mat*', 'nothing']), { timeout: 500 })
            .then(() => page.keyboard.press('Escape')),
        ),
      () =>
        page.setViewportSize(
          pick([
            { width: 1024, height: 700 },
            { width: 1440, height: 900 },
            { width: 420, height: 800 },
          ]),
        ),
    ];

    page.on('filechooser', () => {});
    await page.goto('./');
    await page.getByRole('button', { name: example }).click();
    await expectState(page, 'ready');
    for (let move = 0; move < MOVES; move++) await pick(moves)();
    await expectState(page, 'ready');
    await expect(page.getByRole('alert')).toHaveCount(0);
  });
}
