import { csvParseRows } from 'd3-dsv';
import { expect, it } from 'vitest';
import { csvChunks } from './csv.ts';

const roundTrip = (cells) => csvParseRows([...csvChunks(['a'], 1, () => cells)].join(''))[1];

it.each(['=cmd()', '+1', '-1+2', '@SUM(A1)', '\t=1', ' =1', '＝1'])('keeps %j from running as a formula', (name) => {
  expect(roundTrip([name])[0]).toMatch(/^'/);
});

it('guards a formula that a semicolon would start', () => {
  expect(roundTrip(['a;=1+1'])).toEqual(["a;'=1+1"]);
});

it('leaves other text and all numbers as they are, and unknown numbers empty', () => {
  expect(roundTrip(['a-b, "c"\nd', -1.5, NaN, Infinity, null])).toEqual(['a-b, "c"\nd', '-1.5', '', '', '']);
});

it('writes every row of a table longer than a chunk', () => {
  expect(csvParseRows([...csvChunks(['n'], 10_000, (row) => [row])].join('')).at(-1)).toEqual(['9999']);
});
