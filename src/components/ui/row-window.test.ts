import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bodyHeightCssPx, rowWindow, scrollTopFor } from './row-window.ts';

it('leaves a short list where it is', () => {
  const list = { rowCount: 100, rowHeightCssPx: 20, roomCssPx: 200 };
  expect(rowWindow(list, 400)).toEqual({ first: 12, end: 38, liftCssPx: 0 });
  expect([10, 25, 40].map((index) => scrollTopFor(list, 400, index, 'nearest'))).toEqual([200, 400, 620]);
});

it('shows any row of any list whole, in an element that browsers allow', () => {
  fc.assert(
    fc.property(fc.integer({ min: 30, max: 20_000_000 }), fc.nat(1000), fc.boolean(), (rowCount, along, fromEnd) => {
      const list = { rowCount, rowHeightCssPx: 26, roomCssPx: 600 };
      const index = Math.round(((rowCount - 1) * along) / 1000);
      const lowest = bodyHeightCssPx(list) - 600;
      const scrollTop = Math.min(scrollTopFor(list, fromEnd ? lowest : 0, index, 'nearest'), lowest);
      const { first, end, liftCssPx } = rowWindow(list, scrollTop);
      const onScreenCssPx = index * 26 - liftCssPx - scrollTop;
      expect(lowest).toBeLessThan(11_000_000);
      expect(first <= index && index < end).toBe(true);
      expect(onScreenCssPx >= 0 && onScreenCssPx + 26 <= 600).toBe(true);
    }),
    { seed: 1, numRuns: 500, examples: [[1_000_000, 1000, false]] },
  );
});
