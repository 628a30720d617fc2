import { LabelTable } from '../../model/label-table.ts';
import { StringTable } from '../../model/strings.ts';
import { annotationLabel, plainLabel, type LabelTables } from '../devices/annotation.ts';
import { Ascii, findByte, findText, isDigit, startsWith, wordEnd } from '../devices/ascii.ts';
import { isCopyName } from '../devices/copies.ts';
import type { RecordHead } from './record.ts';

const CLOSING_BRACKET = 0x5d;

/** Where `Op` starts in an executor's label, `[allocator 1MB] name = Op(inputs)`; -1 for a label of another form. */
export function opStartOf(bytes: Uint8Array, head: RecordHead): number {
  const end = head.labelEnd;
  let start = head.labelStart;
  while (start < end && bytes[start] === Ascii.Bracket) {
    start = findByte(bytes, start, end, CLOSING_BRACKET) + 1;
    while (start < end && bytes[start] === Ascii.Space) start++;
  }
  // The label repeats the node's name, so that can usually be stepped over unread.
  const likely = start + head.nameEnd - head.nameStart;
  if (isAssignment(bytes, likely, end)) return likely + 3;
  const space = findByte(bytes, start, end, Ascii.Space);
  return isAssignment(bytes, space, end) ? space + 3 : -1;
}

function isAssignment(bytes: Uint8Array, at: number, end: number): boolean {
  return at + 3 < end && bytes[at + 1] === Ascii.Equals && bytes[at] === Ascii.Space && bytes[at + 2] === Ascii.Space;
}

/** Says what ran, from a record's name and timeline label. */
export function recordLabeller(tables: LabelTables): (bytes: Uint8Array, head: RecordHead) => number {
  const { strings, labels } = tables;
  // A kernel's label is long and recurs, so each distinct pair of name and label is taken apart once.
  const texts = new StringTable();
  const pairs = new LabelTable();
  const labelOfPair: number[] = [];

  return (bytes, head) => {
    const opStart = opStartOf(bytes, head);
    if (opStart < 0) {
      const name = texts.intern(bytes, head.nameStart, head.nameEnd);
      const pair = pairs.ofOp(name, texts.intern(bytes, head.labelStart, head.labelEnd), 0);
      return (labelOfPair[pair] ??= tracerLabel(tables, bytes, head));
    }
    const node = strings.internInOrder(bytes, head.nameStart, head.nameEnd);
    const op = strings.intern(bytes, opStart, findByte(bytes, opStart, head.labelEnd, Ascii.Open));
    return labels.ofOp(node, op, node);
  };
}

/** For a kernel, a copy, an RPC, a host event or a simulated op. Each TensorFlow version spells these differently. */
function tracerLabel(tables: LabelTables, bytes: Uint8Array, head: RecordHead): number {
  const { strings, labels } = tables;
  const { nameStart, nameEnd, labelStart, labelEnd } = head;
  const marker = findText(bytes, labelStart, labelEnd, '@@');
  const kernelEnd = kernelNameEnd(bytes, labelStart, marker, marker < labelEnd);
  const kernel = strings.intern(bytes, labelStart, kernelEnd);

  // TensorFlow 1.4 has the annotation where later versions have the kernel's name.
  const copy = isCopyName(bytes, nameStart, nameEnd) ? strings.intern(bytes, nameStart, nameEnd) : 0;
  let label = annotationLabel(tables, bytes, labelStart, kernelEnd, copy);
  if (label < 0) label = annotationLabel(tables, bytes, marker + 2, Math.max(labelEnd, marker + 2), kernel);
  if (label < 0) label = annotationLabel(tables, bytes, nameStart, nameEnd, kernel);
  if (label >= 0) return label;

  const isBareOp =
    labelEnd > labelStart && !isDigit(bytes[labelStart]) && wordEnd(bytes, labelStart, labelEnd) === labelEnd;
  if (isBareOp || (copy === 0 && isCopyName(bytes, labelStart, labelEnd))) {
    const node = strings.intern(bytes, nameStart, nameEnd);
    const op = kernel || strings.intern(bytes, labelStart, labelEnd);
    return labels.ofOp(kernel || node, op, node);
  }
  return plainLabel(tables, bytes, nameStart, nameEnd);
}

/** Where the name that opens a kernel's or copy's label ends. A demangled name has spaces, so look for what follows. */
function kernelNameEnd(bytes: Uint8Array, start: number, end: number, isAnnotated: boolean): number {
  if (isCopyName(bytes, start, end)) return wordEnd(bytes, start, end);
  for (let at = findByte(bytes, start, end, Ascii.Space); at < end; at = findByte(bytes, at + 1, end, Ascii.Space)) {
    if (startsWith(bytes, at, end, ' regs:') || startsWith(bytes, at, end, ' num_bytes:')) return at;
  }
  return isAnnotated ? end : start;
}
