import { LIMITS } from '../../model/limits.ts';
import type { Span } from '../../model/source.ts';
import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  skipSpace,
  skipString,
  textOf,
  tooDeep,
} from './syntax.ts';

/** A member of an object, or an element of an array. */
export interface JsonItem extends Span {
  name: string;
  /** Where its value starts. */
  value: number;
  cut: boolean;
}

export function insideOf({ value, end, cut }: JsonItem): Span {
  return { start: value + 1, end: cut ? end : end - 1 };
}

export function bodyOf(bytes: Uint8Array, item: JsonItem): Span | null {
  return bytes[item.value] === OPEN_BRACE ? insideOf(item) : null;
}

/** The members of an object, which are `named`, or the elements of an array. */
export function* items(bytes: Uint8Array, inside: Span, named: boolean): Generator<JsonItem> {
  for (let start = skipSpace(bytes, inside.start); start < Math.min(inside.end, bytes.length);) {
    let name = '';
    let value = start;
    if (named && bytes[start] === QUOTE) {
      const nameEnd = skipString(bytes, start);
      name = textOf(bytes, start + 1, nameEnd - 1);
      value = skipSpace(bytes, nameEnd);
      if (bytes[value] === COLON) value = skipSpace(bytes, value + 1);
    }
    const end = skipValue(bytes, value);
    yield { name, value, start, end: Math.min(end, bytes.length), cut: end > bytes.length };
    start = skipSpace(bytes, end);
    if (bytes[start] === COMMA) start = skipSpace(bytes, start + 1);
  }
}

/** What is directly inside the object or array that `bytes` are. */
export function innerItems(bytes: Uint8Array): JsonItem[] {
  return [...items(bytes, { start: 1, end: bytes.length - 1 }, bytes[0] === OPEN_BRACE)];
}

/** Infinity if the bytes end first. It passes at least one byte, so that stray punctuation reaches `JSON.parse`. */
export function skipValue(bytes: Uint8Array, at: number): number {
  if (bytes[at] === QUOTE) return skipString(bytes, at);
  if (bytes[at] !== OPEN_BRACE && bytes[at] !== OPEN_BRACKET) {
    for (at++; at < bytes.length; at++) {
      if (bytes[at] === COMMA || bytes[at] === CLOSE_BRACE || bytes[at] === CLOSE_BRACKET) return at;
    }
    return Infinity;
  }
  for (let objects = 0, lists = 0; at < bytes.length;) {
    const byte = bytes[at];
    at = byte === QUOTE ? skipString(bytes, at) : at + 1;
    if (byte === OPEN_BRACE) objects++;
    else if (byte === OPEN_BRACKET) lists++;
    else if (byte === CLOSE_BRACE) objects--;
    else if (byte === CLOSE_BRACKET) lists--;
    else continue;
    if (objects + lists === 0) return at;
    if (Math.max(objects, lists) > LIMITS.nestingDepth) throw tooDeep(bytes, at);
  }
  return Infinity;
}
