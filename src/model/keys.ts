import { LabelTable } from './label-table.ts';
import { StringTable } from './strings.ts';

/** Numbers combinations of values from 0 in order of first sight, without making a string or an object. */
export class Keys {
  /** For the values that make up keys, which have no place in the trace's own table. */
  readonly texts = new StringTable();
  private readonly triples = new LabelTable();

  of(first: number, second: number, third: number = 0): number {
    return this.triples.ofOp(first, second, third);
  }
}
