import type { DescField, DescMessage } from '@bufbuild/protobuf';
import { lazy } from '../../model/memo.ts';
import type { ByteSource, Span } from '../../model/source.ts';
import { formatBytes, plural } from '../../model/units.ts';
import { CostGraphDef_NodeSchema } from '../../proto/gen/cost_graph_pb.ts';
import { NodeDefSchema } from '../../proto/gen/graph_pb.ts';
import { NodeExecStatsSchema } from '../../proto/gen/step_stats_pb.ts';
import { Cursor, WireType } from '../wire/cursor.ts';
import { isPacked, wireFieldsOf, type WireField, type WireFields } from '../wire/schema.ts';
import {
  LONGEST_VALUE_BYTES,
  PREVIEW_BYTES,
  PREVIEW_FIELDS,
  spanIndexAt,
  type RawChildren,
  type RawNode,
} from './node.ts';
import { scalarKind, scalarText, typeName } from './scalars.ts';
import { indexFields, walkBytes, walkPacked, type Occurrences } from './wire-walk.ts';
import { writeFields, writeMessage } from './write-message.ts';

const OP_NAME_FIELDS = new Set<DescField | undefined>([
  NodeExecStatsSchema.field.nodeName,
  NodeDefSchema.field.name,
  CostGraphDef_NodeSchema.field.name,
]);
const PREVIEW_DEPTH = 4;
const NONE = new Float64Array(0);

/** `span` is where the message says it is, which runs past the source if the file is cut short. */
export async function messageNode(
  source: ByteSource,
  span: Span,
  schema: DescMessage,
  label: string,
): Promise<RawNode> {
  const cursor = new Cursor(await source.read(span.start, Math.min(span.start + PREVIEW_BYTES, span.end)));
  const { shown, opName } = previewOf(cursor, cursor.bytes.length, wireFieldsOf(schema), 0);
  const cut = span.end > source.size ? 'cut short · ' : '';
  const size = span.end > span.start ? formatBytes(span.end - span.start) : 'empty';
  return {
    ...span,
    label,
    type: schema.name,
    kind: 'summary',
    preview: cut + (shown || size),
    openPreview: cut + size,
    opName,
    children: lazy(() => fieldsOf(source, span, schema)),
    write: (format) => writeMessage(source, span, schema, format),
  };
}

/** The first few values of a message. One that has none, such as a shape, shows those of the messages in it. */
function previewOf(
  cursor: Cursor,
  limit: number,
  fields: WireFields,
  depth: number,
): { shown: string; opName?: string } {
  const values: string[] = [];
  const messages: string[] = [];
  let opName: string | undefined;
  walkBytes(cursor, limit, ({ bytes, pos }, tag, end) => {
    const field = fields.get(tag >>> 3);
    if (!field || values.length === PREVIEW_FIELDS) return;
    if (isPacked(field, tag & 7)) {
      const numbers: string[] = [];
      walkPacked(cursor, end, field, (stop) => numbers.push(scalarText(field, bytes.subarray(cursor.pos, stop))));
      values.push(`${field.name}: [${numbers.join(', ')}]`);
    } else if (field.wireType !== (tag & 7)) return;
    else if (!field.fields) {
      const text = scalarText(field, bytes.subarray(pos, end));
      if (OP_NAME_FIELDS.has(field.declared)) opName = text;
      values.push(`${field.name}: ${text}`);
    } else if (depth < PREVIEW_DEPTH) {
      messages.push(`${field.name} {${previewOf(cursor, end, field.fields(), depth + 1).shown}}`);
    }
  });
  return { shown: values.join(' · ') || messages.join(' '), opName };
}

async function fieldsOf(source: ByteSource, span: Span, schema: DescMessage): Promise<RawChildren> {
  const known = wireFieldsOf(schema);
  const end = Math.min(span.end, source.size);
  const { present, damagedAt } = await indexFields(source, { start: span.start, end }, known);
  // An unset member of a oneof has no default: it is simply not the one in use.
  const absent = [...known.values()].filter(
    (field) => !field.declared?.oneof && !present.some((values) => values.field === field),
  );
  const all = [...present, ...absent.map((field) => ({ field, starts: NONE, ends: NONE }))];
  all.sort((a, b) => a.field.number - b.field.number);
  const rest = damagedAt === null ? [] : [{ start: damagedAt, end }];
  return {
    count: all.length + rest.length,
    keys: [...all.map(({ field }) => (field.declared ? field.number : -(field.number * 8 + field.wireType))), 0],
    at: (index) => (index < all.length ? fieldNode(source, all[index], schema) : unreadableNode(source, rest[0])),
    indexAt: (offset) => all.findIndex(({ starts, ends }) => spanIndexAt(starts, ends, offset) >= 0),
  };
}

async function fieldNode(source: ByteSource, values: Occurrences, schema: DescMessage): Promise<RawNode> {
  const { field, starts, ends } = values;
  const count = starts.length;
  const writer =
    (from: number, to: number): RawNode['write'] =>
    (format) =>
      writeFields(source, count > 0 ? [{ ...values, schema, from, to }] : [], format);
  const valueAt = (index: number, label: string): Promise<RawNode> =>
    valueNode(source, { start: starts[index], end: ends[index] }, field, label, writer(index, index + 1));
  const type = field.repeated && (field.message || !field.fields) ? `repeated ${typeName(field)}` : typeName(field);
  const common = { label: field.name, type, start: starts[0] ?? 0, end: ends.at(-1) ?? 0, write: writer(0, count) };

  if (count === 0 && !field.repeated && !field.fields) {
    return { ...(await valueNode(source, { start: 0, end: 0 }, field, field.name, common.write)), isAbsent: true };
  }
  if (count === 0) return { ...common, kind: 'summary', preview: 'not set', isAbsent: true };
  if (count === 1 && !field.repeated) return valueAt(0, field.name);
  const children = {
    count,
    at: (index: number) => valueAt(index, String(index)),
    indexAt: (offset: number) => spanIndexAt(starts, ends, offset),
  };
  const preview = field.repeated ? plural(count, 'item') : `given ${count} times`;
  return { ...common, kind: 'summary', preview, itemCount: count, children: async () => children };
}

async function valueNode(
  source: ByteSource,
  span: Span,
  field: WireField,
  label: string,
  write: RawNode['write'],
): Promise<RawNode> {
  if (field.message) return messageNode(source, span, field.message, label);
  if (field.fields) {
    // A map's entry is shown as its value, under its key.
    const entry = field.fields();
    const { present } = await indexFields(source, { ...span, end: Math.min(span.end, source.size) }, entry);
    const [key, value] = await Promise.all(
      [...entry.values()].map((part) => {
        const { starts, ends } = present.find((values) => values.field === part) ?? { starts: [0], ends: [0] };
        return valueNode(source, { start: starts[0], end: ends[0] }, part, '', write);
      }),
    );
    return { ...value, ...span, label: (await key.value?.()) ?? label, write };
  }
  const textUpTo = async (limitBytes: number): Promise<string> => {
    const text = scalarText(field, await source.read(span.start, Math.min(span.start + limitBytes, span.end)));
    return span.end - span.start > limitBytes ? `${text}… (${formatBytes(span.end - span.start)} in all)` : text;
  };
  const preview = await textUpTo(PREVIEW_BYTES);
  const value = (): Promise<string> => textUpTo(LONGEST_VALUE_BYTES);
  return { ...span, label, type: typeName(field), kind: scalarKind(field), preview, value, write };
}

function unreadableNode(source: ByteSource, span: Span): Promise<RawNode> {
  const field = { name: 'cut short or damaged', number: 0, wireType: WireType.Bytes, repeated: false };
  return valueNode(source, span, field, field.name, (format) => writeFields(source, [], format));
}
