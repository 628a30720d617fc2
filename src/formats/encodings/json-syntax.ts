import { createRegistry, fromJson, type DescMessage, type JsonValue } from '@bufbuild/protobuf';
import { EmptySchema } from '@bufbuild/protobuf/wkt';
import { messageOf } from '../../model/errors.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Span } from '../../model/source.ts';
import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  contentStart,
  fieldNamed,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  skipSpace,
  skipString,
  textOf,
  tooDeep,
  unreadable,
  type Entry,
  type Syntax,
} from './syntax.ts';

/** A member of an object; or one item of a member that is a list of messages or a map. */
interface JsonEntry extends Entry {
  /** Put around it, these make a JSON object with this one field. */
  before: string;
  after: string;
}

const READ_OPTIONS = {
  ignoreUnknownFields: true,
  // An Any in JSON can be read only with its type's schema. Nothing shown depends on one, so all count as empty.
  registry: Object.assign(createRegistry(), { getMessage: () => EmptySchema }),
};

export const JSON_SYNTAX: Syntax<JsonEntry> = {
  root(bytes) {
    const start = contentStart(bytes);
    const end = skipValue(bytes, start);
    const rest = skipSpace(bytes, end);
    if (rest < bytes.length) throw unreadable(bytes, { name: '', start: rest }, 'more follows the JSON object');
    return { start: start + 1, end: end - 1 };
  },
  entries,
  decode(bytes, entry, schema) {
    try {
      const json = JSON.parse(entry.before + textOf(bytes, entry.start, entry.end) + entry.after) as JsonValue;
      return fromJson(schema, json, READ_OPTIONS);
    } catch (error) {
      throw unreadable(bytes, entry, messageOf(error));
    }
  },
};

function* entries(bytes: Uint8Array, body: Span, schema: DescMessage): Generator<JsonEntry> {
  for (const member of items(bytes, body, true)) {
    const { name, value, start, end, cut } = member;
    const field = fieldNamed(schema, name);
    const isList = field?.fieldKind === 'list' && field.message && bytes[value] === OPEN_BRACKET;
    const isMap = field?.fieldKind === 'map' && bytes[value] === OPEN_BRACE;
    if (!isList && !isMap) {
      yield { name, start, end, cut, body: bodyOf(bytes, member), before: '{', after: '}' };
      continue;
    }
    const [before, after] = isMap ? [`{"${name}":{`, '}}'] : [`{"${name}":[`, ']}'];
    for (const item of items(bytes, insideOf(member), isMap)) {
      const itemBody = isMap ? null : bodyOf(bytes, item);
      yield { name, start: item.start, end: item.end, cut: item.cut, body: itemBody, before, after };
    }
  }
}

interface Item extends Span {
  name: string;
  /** Where its value starts. */
  value: number;
  cut: boolean;
}

function insideOf({ value, end, cut }: Item): Span {
  return { start: value + 1, end: cut ? end : end - 1 };
}

function bodyOf(bytes: Uint8Array, item: Item): Span | null {
  return bytes[item.value] === OPEN_BRACE ? insideOf(item) : null;
}

/** The members of an object, which are `named`, or the elements of an array. */
function* items(bytes: Uint8Array, inside: Span, named: boolean): Generator<Item> {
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

/** Infinity if the bytes end first. It passes at least one byte, so that stray punctuation reaches `JSON.parse`. */
function skipValue(bytes: Uint8Array, at: number): number {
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
