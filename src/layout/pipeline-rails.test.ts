import { expect, test } from 'vitest';
import { layOutRails } from './pipeline-rails.ts';

const rails = (...rows) =>
  layOutRails(rows.map(([parent, head], fold) => ({ fold, parent, head }))).map(
    ({ row, startsStage, entering, track, exit }) => [row.fold, startsStage, entering, track, exit],
  );

test('the inputs of one node share a track, however many they are', () => {
  expect(rails([-1, 0], [0, 0], [0, 0], [0, 0])).toEqual([
    [1, true, [], 0, 0],
    [2, false, [0], 1, 0],
    [3, false, [0], 1, 0],
    [0, false, [0], 0, 0],
  ]);
});

test('a stage stays together when an asynchronous input lies between its nodes', () => {
  expect(rails([-1, 0], [0, 0], [0, 2], [2, 2])).toEqual([
    [3, true, [], 0, 0],
    [2, false, [0], 0, 0],
    [1, true, [0], 1, 0],
    [0, false, [0], 0, 0],
  ]);
});
