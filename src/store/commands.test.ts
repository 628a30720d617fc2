import { expect, test } from 'vitest';
import { keyName } from './commands.ts';

test('on a Dvorak keyboard, S goes by position and Mod+O by letter', () => {
  const press = { key: 'o', code: 'KeyS' };
  expect(keyName(press as KeyboardEvent)).toBe('S');
  expect(keyName({ ...press, ctrlKey: true } as KeyboardEvent)).toBe('Mod+O');
});
