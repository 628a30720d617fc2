import { indexes } from '../model/columns.ts';
import { sortByKey } from '../model/sort.ts';

export interface RowSort<Key extends string> {
  key: Key;
  descending: boolean;
}

export interface RowPage {
  offset: number;
  limit: number;
}

/** A table's rows in the order of one column, stably. Unknown numbers (NaN) come last in both directions. */
export function orderRows(
  rowCount: number,
  valueOf: (row: number) => number | string,
  descending: boolean,
): Uint32Array {
  const sign = descending ? -1 : 1;
  if (rowCount > 0 && typeof valueOf(0) === 'string') {
    const texts = Array.from({ length: rowCount }, (_, row) => String(valueOf(row)).toLowerCase());
    const compare = (a: number, b: number): number => (texts[a] === texts[b] ? 0 : texts[a] < texts[b] ? -sign : sign);
    return Uint32Array.from(Array.from(texts.keys()).sort(compare));
  }
  const keys = new Float64Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    const value = Number(valueOf(row));
    keys[row] = Number.isNaN(value) ? Infinity : sign * value;
  }
  return sortByKey(indexes(rowCount), keys);
}

export function pageOf<Row>(order: Uint32Array, { offset, limit }: RowPage, describe: (row: number) => Row): Row[] {
  return Array.from(order.subarray(offset, offset + limit), describe);
}

export function sumOf(values: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum;
}

/** How to get each of a table's cells, by column and then by row. */
export type Columns = Record<string, (row: number) => number | string>;

export function cellsOf<Row>(columns: { [Key in keyof Row]: (row: number) => Row[Key] }, row: number): Row {
  return Object.fromEntries(Object.entries(columns as Columns).map(([key, cell]) => [key, cell(row)])) as Row;
}
