import { bisectRight } from 'd3-array';
import type { Span } from '../../model/source.ts';

export type RawFormat = 'text' | 'json';

/** A field, a list or a value of a file, as written. Its children are found when it is opened. */
export interface RawNode extends Span {
  label: string;
  type: string;
  /** A `summary` describes a message or a list. */
  kind: 'text' | 'number' | 'name' | 'summary';
  preview: string;
  /** Replaces a preview that only repeats the children, once they are in sight. */
  openPreview?: string;
  /** The file leaves it out, so it has its default. */
  isAbsent?: boolean;
  /** Set for a list. */
  itemCount?: number;
  /** The op that it is a record of. */
  opName?: string;
  children?: () => Promise<RawChildren>;
  /** A single value, without quotes and shortened only past `LONGEST_VALUE_BYTES`. */
  value?: () => Promise<string>;
  /** All of it, a piece at a time. */
  write(format: RawFormat): AsyncIterable<string>;
}

export interface RawChildren {
  count: number;
  /** What a path calls each child, where that is not its index: the numbers of a message's fields. */
  keys?: number[];
  at(index: number): Promise<RawNode>;
  /** The child that holds this byte of the source, or -1. */
  indexAt(offset: number): number;
}

export const PREVIEW_BYTES = 400;
export const LONGEST_VALUE_BYTES = 64 << 10;
export const PREVIEW_FIELDS = 4;

/** The index of the span that holds an offset, or -1. The spans ascend, and an empty one holds its start. */
export function spanIndexAt(starts: Float64Array, ends: Float64Array, offset: number): number {
  const index = bisectRight(starts, offset) - 1;
  return index >= 0 && (offset < ends[index] || offset === starts[index]) ? index : -1;
}
