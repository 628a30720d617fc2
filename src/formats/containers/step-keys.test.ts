import { expect, test } from 'vitest';
import { findStepKey } from './step-keys.ts';

const KEYS = ['graph', 'train@3', 'eval@3', 'train@7', 'train@7#2', '3@9', 'a@b@11'];

test.each([
  ['graph', null, 'graph'],
  ['train@7', null, 'train@7'],
  ['3', null, 'eval@3'],
  ['3', 'train@3', 'train@3'],
  ['7', null, 'train@7#2'],
  ['eval', 'train@3', 'eval@3'],
  ['a@b', null, 'a@b@11'],
  ['1', null, undefined],
])('"%s", with the default %s, means %s', (wanted, defaultKey, key) => {
  expect(findStepKey(KEYS, wanted, defaultKey)).toBe(key);
});
