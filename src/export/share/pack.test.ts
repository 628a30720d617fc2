import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { base64 } from './pack.ts';

test.each([0, 1, 2, 3, 100_000, 100_001])('base64 of %i bytes is that of Node', (length) => {
  const bytes = randomBytes(length);
  expect(base64(bytes)).toBe(bytes.toString('base64url'));
});
