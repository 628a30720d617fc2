import { isMessage, type DescMessage, type Message } from '@bufbuild/protobuf';
import { fromText } from '@bufbuild/protobuf/txtpb';
import type { Span } from '../../model/source.ts';
import { TensorProtoSchema } from '../../proto/gen/tensor_pb.ts';
import { concatBytes } from '../wire/spans.ts';
import { BACKSLASH, QUOTE, skipString, textOf, type Entry } from './syntax.ts';

const CONTENT = TensorProtoSchema.field.tensorContent.name;
const SLICE_BYTES = 64 << 10;

type Entries = (bytes: Uint8Array, body: Span) => Iterable<Entry>;

/**
 * The library holds a string as a list of numbers, so the weights of a frozen graph would exhaust the heap. It gets
 * the entry with an index in place of each tensor's content, and the contents in slices.
 */
export function decodeLarge(bytes: Uint8Array, entry: Entry, schema: DescMessage, entries: Entries): Message {
  const contents: Uint8Array[] = [];
  let text = '';
  let at = entry.start;
  const lift = (inner: Entry): void => {
    if (inner.body) for (const part of entries(bytes, inner.body)) lift(part);
    if (inner.name !== CONTENT) return;
    text += `${textOf(bytes, at, inner.start)}${CONTENT}: "${contents.push(contentOf(bytes, inner)) - 1}" `;
    at = inner.end;
  };
  lift(entry);
  const message = fromText(schema, text + textOf(bytes, at, entry.end));
  if (contents.length > 0) restore(message, contents);
  return message;
}

function contentOf(bytes: Uint8Array, { start, end }: Span): Uint8Array {
  const decode = (text: string): Uint8Array => fromText(TensorProtoSchema, text).tensorContent;
  const untilEnd = bytes.subarray(0, end);
  const quote = untilEnd.indexOf(QUOTE, start);
  if (quote < 0 || skipString(bytes, quote) !== end) return decode(textOf(bytes, start, end));
  const slices: Uint8Array[] = [];
  for (let from = quote + 1, to = from; from < end - 1; from = to) {
    // A backslash that follows no other one starts an escape.
    to = untilEnd.indexOf(BACKSLASH, from + SLICE_BYTES);
    while (to >= 0 && bytes[to - 1] === BACKSLASH) to = untilEnd.indexOf(BACKSLASH, to + 1);
    if (to < 0) to = end - 1;
    slices.push(decode(`${CONTENT}: "${textOf(bytes, from, to)}${to === end - 1 ? textOf(bytes, to, end) : '"'}`));
  }
  return concatBytes(slices);
}

function restore(value: unknown, contents: Uint8Array[]): void {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return;
  for (const inner of Object.values(value)) restore(inner, contents);
  if (!isMessage(value, TensorProtoSchema) || value.tensorContent.length === 0) return;
  value.tensorContent = contents[Number(textOf(value.tensorContent, 0, Infinity))];
}
