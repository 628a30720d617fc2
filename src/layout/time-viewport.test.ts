import { expect, test } from 'vitest';
import { clampView, fitView, panView, revealInView, zoomView } from './time-viewport.ts';

const range = (startNs, endNs) => ({ startNs, endNs });
const extent = range(0, 1000);

test('zooming keeps the time under the pointer in place', () => {
  expect(zoomView(range(200, 600), 0.5, 0.25, extent)).toEqual(range(250, 450));
});

test('zooming stops at the whole trace, and at a nanosecond', () => {
  expect(zoomView(range(200, 600), 10, 0.9, extent)).toEqual(extent);
  expect(zoomView(range(200, 201), 0.5, 0.9, extent)).toEqual(range(200, 201));
});

test('panning stops at the ends and keeps the zoom', () => {
  expect(panView(range(200, 600), 5, extent)).toEqual(range(600, 1000));
  expect(panView(range(200, 600), -5, extent)).toEqual(range(0, 400));
});

test('a trace of one instant still has a view with a length', () => {
  expect(clampView(range(0, 0), range(0, 0))).toEqual(range(0, 1));
});

test('a fitted range fills four fifths of the view', () => {
  expect(fitView(extent, range(100, 180), extent)).toEqual(range(90, 190));
});

test('revealing moves the view only for what is out of sight', () => {
  expect(revealInView(range(0, 100), range(90, 500), extent)).toEqual(range(0, 100));
  expect(revealInView(range(0, 100), range(500, 520), extent)).toEqual(range(460, 560));
});
