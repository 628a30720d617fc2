import { expect, test } from 'vitest';
import type { LivePage } from '../../engine/queries/memory.ts';
import { liveSum } from './figures.ts';

function pageOf(listedBytes: number, earlierBytes: number): LivePage {
  const level = { stepBytes: listedBytes, earlierBytes, unexplainedBytes: 0, totalBytes: listedBytes + earlierBytes };
  return { level, rowCount: 2, liveCount: 2, listedBytes } as LivePage;
}

test('the live sum keeps enough digits to add up', () => {
  expect(liveSum(pageOf(100.8 * 1024, 299.6 * 1024))).toBe(
    '100.8 KiB in 2 buffers + 299.6 KiB from before = 400.4 KiB',
  );
});

test.each([NaN, Infinity])('a size of %d reads as a dash', (bytes) => {
  expect(liveSum(pageOf(bytes, 0))).toBe('– in 2 buffers');
});
