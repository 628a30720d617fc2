import { expect, test } from 'vitest';
import { counterBuckets } from './counter-buckets.ts';

test('keeps a spike inside a bucket, and the reading from before the range', () => {
  const counter = { timeNs: Float64Array.of(0, 5, 21, 22, 23, 99), value: Float64Array.of(1, 2, 3, 90, 4, 7) };
  const { timeNs, highest, last } = counterBuckets(counter, { startNs: 10, endNs: 50, bucketNs: 10 });
  expect([[...timeNs], [...highest], [...last]]).toEqual([
    [5, 21],
    [2, 90],
    [2, 4],
  ]);
});
