import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchIterators, matchRenumbered } from './match.ts';

const counterparts = (before, after, match = matchRenumbered) =>
  Array.from(match(before, after), (index) => after[index] ?? null);

test.each([
  [
    'a model built twice',
    ['dense/MatMul', 'dense_1/MatMul'],
    ['dense_10/MatMul', 'dense_9/MatMul'],
    ['dense_9/MatMul', 'dense_10/MatMul'],
  ],
  ['numbers that overlap', ['a/b', 'a_1/b', 'a_2/b'], ['a_1/b', 'a_2/b', 'a_3/b'], ['a_1/b', 'a_2/b', 'a_3/b']],
  ['gradients', ['gradients/MatMul_1_grad/Sum'], ['gradients_1/MatMul_4_grad/Sum'], ['gradients_1/MatMul_4_grad/Sum']],
  ['copies', ['edge_3_Add_1', 'edge_5_Add_2'], ['edge_8_Add_2', 'edge_9_Add_1'], ['edge_9_Add_1', 'edge_8_Add_2']],
  [
    'Sends and functions',
    ['x/_7', '__inference_step_12'],
    ['__inference_step_340', 'x/_11'],
    ['x/_11', '__inference_step_340'],
  ],
  ['HLO instructions', ['fusion.3', 'fusion.12'], ['fusion.14', 'fusion.4'], ['fusion.4', 'fusion.14']],
  ['a layer removed', ['a_1', 'a_2', 'a_3'], ['a_1', 'a_3'], ['a_1', null, 'a_3']],
  ['a rebuilt model with a layer more', ['a', 'a_1'], ['a_2', 'a_3', 'a_4'], ['a_2', 'a_3']],
  ['numbers that the author wrote', ['block3/Conv2D'], ['block4/Conv2D'], [null]],
])('matches names across %s', (_title, before, after, expected) => {
  expect(counterparts(before, after)).toEqual(expected);
});

test('an iterator made parallel is the same iterator', () => {
  expect(counterparts(['Map', 'Map (2)', 'Batch'], ['ParallelMapV2', 'Map', 'Prefetch'], matchIterators)).toEqual([
    'ParallelMapV2',
    'Map',
    null,
  ]);
});

test('no name is matched twice, and the order of names does not matter to equal sets', () => {
  const pieces = fc.constantFrom('a', 'edge', '__inference_f', '/', '_1', '_2', '.3', ')');
  const names = fc.uniqueArray(
    fc.array(pieces, { maxLength: 4 }).map((parts) => parts.join('')),
    { maxLength: 30 },
  );
  fc.assert(
    fc.property(names, names, (before, after) => {
      const matched = matchRenumbered(before, after).filter((index) => index >= 0);
      expect(new Set(matched).size).toBe(matched.length);
      expect(counterparts(before, before.toReversed())).toEqual(before);
    }),
  );
});
