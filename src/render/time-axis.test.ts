import { expect, test } from 'vitest';
import { formatInstant } from './time-axis.ts';

test.each([
  [0, 2e5, 3e6, '0 ms'],
  [4e5, 2e5, 3e6, '0.4 ms'],
  [2e10, 1e10, 8e10, '20 s'],
  [1_234_567_100, 100, 1_234_567_900, '1.2345671 s'],
  [12.5, 0.1, 13, '12.5 ns'],
])('%d ns, between ticks %d ns apart and up to %d ns, reads %s', (timeNs, stepNs, latestNs, text) => {
  expect(formatInstant(timeNs, stepNs, latestNs)).toBe(text);
});
