import type { StringId, StringTable } from '../../model/strings.ts';
import { Work } from '../../model/trace.ts';
import { annotationLabel, plainLabel, type LabelTables } from './annotation.ts';
import { Ascii, findByte, findText, isDigit } from './ascii.ts';
import { isCopyName } from './copies.ts';

const PERCENT = 0x25;
const DOT = 0x2e;

/** The label that an event's full name gives it; -1 if the name is neither `node:Op` nor an HLO instruction. */
export function fullNameLabel(tables: LabelTables, bytes: Uint8Array, start: number, end: number): number {
  if (start === end || bytes[start] !== PERCENT) return annotationLabel(tables, bytes, start, end);
  // `%fusion.2 = f32[8] fusion(…)`
  return plainLabel(tables, bytes, start + 1, findByte(bytes, start, end, Ascii.Space));
}

/** The work of a device's event, by its name. */
export function deviceWork(name: Uint8Array): Work {
  return isCopyName(name) ? Work.Transfer : Work.Kernel;
}

/** The work of a host's call to the GPU driver, which is an event with a correlation id, by its name. */
export function driverWork(name: Uint8Array): Work {
  return findText(name, 0, name.length, 'Synchronize') < name.length ? Work.Wait : Work.Launch;
}

/** Gives kernels and compiled ops their node and op type. */
export class OpAttribution {
  private readonly tables: LabelTables;
  private readonly texts: StringTable;
  /** By text: the node and op type that a `tf_op` names. */
  private readonly owners = new Map<StringId, { node: StringId; op: StringId }>();
  private readonly copiedTexts = new Map<StringId, StringId>();
  private readonly opcodes = new Map<StringId, StringId>();

  /** `texts` holds the values of stats. It can be the trace's own table. */
  constructor(tables: LabelTables, texts: StringTable) {
    this.tables = tables;
    this.texts = texts;
  }

  /** `namedLabel` is from the event's name. The rest are the values of the stats of those names, or 0. */
  label(namedLabel: number, onDevice: boolean, tfOp: StringId, hloOp: StringId, hloCategory: StringId): number {
    const { labels } = this.tables;
    const isCompiled = hloOp !== 0 || hloCategory !== 0;
    // On the host, `tf_op` is mostly the op on whose behalf memory was allocated, not what the event is.
    if (!isCompiled && !onDevice) return namedLabel;
    const name = labels.name.values[namedLabel];
    const owner = this.ownerOf(tfOp);
    if (owner.op !== 0) return labels.ofOp(name, owner.op, owner.node);
    if (!isCompiled) return owner.node === 0 ? namedLabel : labels.ofOp(name, name, owner.node);
    if (hloCategory !== 0) return labels.ofOp(name, this.copied(hloCategory), owner.node || name);
    const instruction = this.copied(hloOp);
    return labels.ofOp(name, this.opcodeOf(instruction), owner.node || instruction);
  }

  /** TensorFlow writes `node:Op`, and JAX `jit(f)/add:`, which has no op type. */
  private ownerOf(text: StringId): { node: StringId; op: StringId } {
    let owner = this.owners.get(text);
    if (owner) return owner;
    const { strings, labels } = this.tables;
    const bytes = this.texts.bytesOf(text);
    const label = annotationLabel(this.tables, bytes, 0, bytes.length);
    if (label >= 0) owner = { node: labels.node.values[label], op: labels.op.values[label] };
    else {
      const nodeEnd = findByte(bytes, 0, bytes.length, Ascii.Colon);
      const isPath = nodeEnd === bytes.length - 1 || bytes.includes(Ascii.Slash);
      owner = { node: isPath ? strings.intern(bytes, 0, nodeEnd) : 0, op: 0 };
    }
    this.owners.set(text, owner);
    return owner;
  }

  /** `fusion` for `fusion.12`. */
  private opcodeOf(instruction: StringId): StringId {
    let opcode = this.opcodes.get(instruction);
    if (opcode === undefined) {
      const bytes = this.tables.strings.bytesOf(instruction);
      const dot = bytes.findLastIndex((byte) => !isDigit(byte));
      opcode = dot > 0 && bytes[dot] === DOT ? this.tables.strings.intern(bytes, 0, dot) : instruction;
      this.opcodes.set(instruction, opcode);
    }
    return opcode;
  }

  /** A text as one of the trace's strings. */
  private copied(text: StringId): StringId {
    let id = this.copiedTexts.get(text);
    if (id === undefined) {
      const bytes = this.texts.bytesOf(text);
      this.copiedTexts.set(text, (id = this.tables.strings.intern(bytes, 0, bytes.length)));
    }
    return id;
  }
}
