import { expect, test } from 'vitest';
import { fuzzCase, fuzzSeeds, tryInput } from './fuzz.ts';

const seeds = fuzzSeeds();

test('the seeds open', async () => {
  for (const seed of seeds) expect(await tryInput(seed)).toBe('opened');
});

test('damaged files give a result or a named error', async () => {
  const outcomes = { opened: 0, refused: 0 };
  for (let number = 0; number < 900; number++) outcomes[await tryInput(fuzzCase(seeds, number))]++;
  // Too few of either would mean that the damage no longer reaches the readers.
  expect(Math.min(outcomes.opened, outcomes.refused)).toBeGreaterThan(100);
});
