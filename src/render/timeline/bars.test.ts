import { expect, test } from 'vitest';
import { SliceFlag } from '../../layout/timeline/colour-codes.ts';
import { TextFitter } from '../text.ts';
import { LIGHT } from '../theme.ts';
import { fillLine } from './bars.ts';
import { shortened } from './captions.ts';
import { slicePalette } from './palette.ts';

/** Paints `[start, end, flags]` slices at a nanosecond a pixel. The nth is its letter; `~` is pale and `.` dimmed. */
function painted(slices, phases: any = null) {
  const tile: any = {
    startNs: slices.map((slice) => slice[0]),
    endNs: slices.map((slice) => slice[1]),
    flags: slices.map((slice) => slice[2] ?? 0),
    colour: slices.map((_, nth) => nth),
    dims: slices.some((slice) => slice[2] === SliceFlag.Dimmed),
    phases,
  };
  const line = new Uint32Array(16);
  const scene: any = { view: { startNs: 0, endNs: 16 }, theme: LIGHT, pixelRatio: 1 };
  fillLine(line, scene, tile, { topCssPx: 0, firstSlice: 0, endSlice: slices.length });
  const { full, strong, pale, dimmed } = slicePalette(LIGHT);
  const letterOf = (pixel) => 'abc'[Math.max(full.indexOf(pixel), strong.indexOf(pixel))] ?? ' ';
  return Array.from(line, (pixel) =>
    dimmed.includes(pixel) ? '.' : pale.includes(pixel) ? '~' : letterOf(pixel),
  ).join('');
}

test('an op shorter than a pixel is drawn, even an instant at the very end', () => {
  expect(
    painted([
      [3.2, 3.21],
      [16, 16],
    ]),
  ).toBe('   aa          b');
});

test('a long op does not paint over the sliver before it, and is parted from the next', () => {
  expect(
    painted([
      [2.1, 2.2],
      [2.3, 9],
      [9, 14],
    ]),
  ).toBe('  abbbbb cccc   ');
});

test('a match shows among dimmed ops', () => {
  expect(
    painted([
      [0, 5.1, SliceFlag.Dimmed],
      [5.1, 5.2],
      [5.2, 12, SliceFlag.Dimmed],
    ]),
  ).toBe('.... bb....     ');
});

test('time outside the kernel is pale', () => {
  expect(painted([[0, 13]], { computeStartNs: [2], computeEndNs: [9] })).toBe('~~aaaaaaa~~~    ');
});

test.each([
  [200, 'gradients/stage4/Conv2D'],
  [18, 'gradie…age4/Conv2D'],
  [8, 'Conv2D'],
  [2, ''],
])('a label with room for %d characters reads "%s"', (room, label) => {
  expect(shortened(new TextFitter((text) => text.length), 'gradients/stage4/Conv2D', room)).toBe(label);
});
