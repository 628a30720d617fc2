import {
  createRegistry,
  fromJson,
  type DescMessage,
  type JsonValue,
  type Message,
  type Registry,
} from '@bufbuild/protobuf';
import { EmptySchema } from '@bufbuild/protobuf/wkt';
import { messageOf } from '../../model/errors.ts';
import type { Span } from '../../model/source.ts';
import { bodyOf, insideOf, items, skipValue } from './json-items.ts';
import {
  contentStart,
  fieldNamed,
  OPEN_BRACE,
  OPEN_BRACKET,
  skipSpace,
  textOf,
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

/** JSON can hold an Any only with its type's schema. Nothing shown depends on one, so all count as empty. */
export const ANY_AS_EMPTY: Registry = Object.assign(createRegistry(), { getMessage: () => EmptySchema });

export const JSON_SYNTAX: Syntax<JsonEntry> = {
  root(bytes) {
    const start = contentStart(bytes);
    const end = skipValue(bytes, start);
    const rest = skipSpace(bytes, end);
    if (rest < bytes.length) throw unreadable(bytes, { name: '', start: rest }, 'more follows the JSON object');
    return { start: start + 1, end: end - 1 };
  },
  entries,
  decode,
};

function decode(bytes: Uint8Array, entry: JsonEntry, schema: DescMessage): Message {
  try {
    const json = JSON.parse(entry.before + textOf(bytes, entry.start, entry.end) + entry.after) as JsonValue;
    return fromJson(schema, json, { ignoreUnknownFields: true, registry: ANY_AS_EMPTY });
  } catch (error) {
    // The library's errors have no position, so the innermost field that fails by itself is the one to name.
    const inner = fieldNamed(schema, entry.name)?.message;
    if (inner && entry.body) for (const part of entries(bytes, entry.body, inner)) decode(bytes, part, inner);
    throw unreadable(bytes, entry, messageOf(error));
  }
}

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
