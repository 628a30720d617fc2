import { LIMITS } from '../../model/limits.ts';
import { memoize } from '../../model/memo.ts';
import type { SourceMessage } from '../../model/profile.ts';
import { wholeSpan, type ByteSource, type Span } from '../../model/source.ts';
import { StringTable } from '../../model/strings.ts';
import { COLON, QUOTE, skipSpace, skipString, skipWord } from '../encodings/syntax.ts';
import { Cursor } from '../wire/cursor.ts';
import { isPacked, wireFieldsOf, type WireField, type WireFields } from '../wire/schema.ts';
import { leafText } from './json-tree.ts';
import { LONGEST_VALUE_BYTES } from './node.ts';
import { scalarKind, scalarText } from './scalars.ts';
import { walkBytes, walkPacked, walkSource } from './wire-walk.ts';

const CHUNK_BYTES = 1 << 20;
const PAUSE_EVERY_FIELDS = 1024;
/** Past this many distinct values the cache starts again, so that timestamps cannot fill it. */
const MOST_CACHED = 1 << 18;

export interface RawSearch {
  matches: (text: string) => boolean;
  /** Whether a number could match. Most searches spare the work of printing each. */
  numbers: boolean;
  /** Gets the offset of each field whose name or value matches, in the order of the file. */
  found: (offset: number) => void;
  /** Awaited often. It throws to stop the search. */
  pause: () => Promise<void> | undefined;
}

export function searchMessage({ schema, source }: SourceMessage, search: RawSearch): Promise<void> {
  return schema ? searchWire(source, wireFieldsOf(schema), search) : searchJson(source, search);
}

/** Tests each distinct run of bytes once: a million records share a few thousand names. */
function cachedTest(test: (bytes: Uint8Array) => boolean): (bytes: Uint8Array, start: number, end: number) => boolean {
  let seen = new StringTable();
  let answers: boolean[] = [];
  return (bytes, start, end) => {
    if (seen.size > MOST_CACHED) [seen, answers] = [new StringTable(), []];
    return (answers[seen.intern(bytes, start, end)] ??= test(bytes.subarray(start, end)));
  };
}

async function searchWire(
  source: ByteSource,
  root: WireFields,
  { matches, numbers, found, pause }: RawSearch,
): Promise<void> {
  const testsOf = memoize((field: WireField) => ({
    name: field.declared !== undefined && matches(field.name),
    value:
      !field.fields && (numbers || scalarKind(field) !== 'number')
        ? cachedTest((bytes) => matches(scalarText(field, bytes)))
        : null,
  }));

  /** The value is whole in the cursor's bytes. */
  function searchValue(cursor: Cursor, tag: number, end: number, fields: WireFields, depth: number): void {
    const field = fields.get(tag >>> 3);
    if (!field || (field.wireType !== (tag & 7) && !isPacked(field, tag & 7))) return;
    const tests = testsOf(field);
    const test = (stop: number): void => {
      const { bytes, base, pos } = cursor;
      if (tests.name || tests.value?.(bytes, pos, Math.min(stop, pos + LONGEST_VALUE_BYTES))) found(base + pos);
    };
    if (field.wireType === (tag & 7)) test(end);
    else if (tests.name || tests.value) walkPacked(cursor, end, field, test);
    const inner = field.fields?.();
    if (inner && depth < LIMITS.nestingDepth) {
      walkBytes(cursor, end, (_cursor, innerTag, innerEnd) =>
        searchValue(cursor, innerTag, innerEnd, inner, depth + 1),
      );
    }
  }

  async function searchLarge(tag: number, span: Span, fields: WireFields, depth: number): Promise<void> {
    const field = fields.get(tag >>> 3);
    if (field?.fields && depth < LIMITS.nestingDepth) {
      if (testsOf(field).name) found(span.start);
      return searchSpan(span, field.fields(), depth + 1);
    }
    const wanted = field && isPacked(field, tag & 7) ? span.end : span.start + LONGEST_VALUE_BYTES;
    const cursor = new Cursor(await source.read(span.start, Math.min(wanted, span.end)), span.start);
    return searchValue(cursor, tag, cursor.bytes.length, fields, depth);
  }

  let visited = 0;
  async function searchSpan(span: Span, fields: WireFields, depth: number): Promise<void> {
    await walkSource(source, span, (cursor, tag, end) => {
      const { base, pos, bytes } = cursor;
      if (end > bytes.length) {
        return searchLarge(tag, { start: base + pos, end: Math.min(base + end, span.end) }, fields, depth);
      }
      searchValue(cursor, tag, end, fields, depth);
      return ++visited % PAUSE_EVERY_FIELDS === 0 || end - pos > PAUSE_EVERY_FIELDS ? pause() : undefined;
    });
  }
  return searchSpan(wholeSpan(source), root, 0);
}

/** Keys, strings and numbers, token by token. The structure does not matter until a match is shown. */
async function searchJson(source: ByteSource, { matches, numbers, found, pause }: RawSearch): Promise<void> {
  const test = cachedTest((bytes) => matches(leafText(bytes)));
  let keyMatched = false;
  for (let base = 0, length = CHUNK_BYTES; base < source.size;) {
    const bytes = await source.read(base, base + length);
    const isLast = base + length >= source.size;
    let at = 0;
    for (let end = 0; at < bytes.length; at = end) {
      const first = bytes[at];
      end = first === QUOTE ? skipString(bytes, at) : skipWord(bytes, at);
      if (end === at) {
        if (first !== COLON && skipSpace(bytes, at) === at) keyMatched = false;
        end = skipSpace(bytes, at + 1);
        continue;
      }
      if (end >= bytes.length && !isLast) break;
      // A member counts once, though its key and its value both match.
      const isNumber = first !== QUOTE && first < COLON;
      const isMatch: boolean = !keyMatched && (numbers || !isNumber) && test(bytes, at, Math.min(end, bytes.length));
      if (isMatch) found(base + at);
      keyMatched = isMatch;
    }
    length = at === 0 ? length * 2 : CHUNK_BYTES;
    base += at;
    await pause();
  }
}
