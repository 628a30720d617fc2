import type { StringId } from '../../model/strings.ts';
import { Work } from '../../model/trace.ts';
import { annotationLabel, type LabelTables } from '../devices/annotation.ts';
import { Ascii, findByte, findText, isDigit } from '../devices/ascii.ts';
import { isCopyName } from '../devices/copies.ts';
import type { EventRecord } from './event-record.ts';
import { Stat } from './stats.ts';

/** The stats that can change an event's label or work. */
export const MEANING_BITS =
  Stat.tf_op | Stat['level 0'] | Stat.hlo_op | Stat.hlo_category | Stat.correlation_id | Stat.memcpy_details;
const UNSET = 255;
const DOT = 0x2e;

/** Works out the label of each event of a plane, and its `Work` should its line count. */
export class EventMeaning {
  label = 0;
  work: Work = Work.Cpu;
  /** Events whose kind the file does not define. */
  unnamedCount = 0;
  private readonly tables: LabelTables;
  private readonly record: EventRecord;
  private readonly onDevice: boolean;
  /** By kind: what holds for events that have no meaningful stats of their own. */
  private readonly labelOfKind: Uint32Array;
  private readonly workOfKind: Uint8Array;
  /** By kind: the work that its name alone implies. */
  private readonly namedWork: Uint8Array;
  /** By text: the node and op type that a `tf_op` names. */
  private readonly owners = new Map<StringId, { node: StringId; op: StringId }>();
  private readonly copiedTexts = new Map<StringId, StringId>();
  private readonly opcodes = new Map<StringId, StringId>();
  private unnamedLabel = -1;

  constructor(tables: LabelTables, record: EventRecord, onDevice: boolean) {
    const { size } = record.plane.kinds.ids;
    this.tables = tables;
    this.record = record;
    this.onDevice = onDevice;
    this.labelOfKind = new Uint32Array(size);
    this.workOfKind = new Uint8Array(size).fill(UNSET);
    this.namedWork = new Uint8Array(size).fill(UNSET);
  }

  /** Call after the record has read an event. */
  update(): void {
    const { kind, ownBits, durationPs, plane } = this.record;
    const isPlain = kind >= 0 && (ownBits & MEANING_BITS) === 0;
    if (isPlain && this.workOfKind[kind] !== UNSET) {
      this.label = this.labelOfKind[kind];
      this.work = this.workOfKind[kind] as Work;
    } else if (kind < 0 || plane.kinds.label[kind] < 0) {
      this.unnamedCount++;
      if (this.unnamedLabel < 0)
        this.unnamedLabel = this.tables.labels.ofName(this.tables.strings.internText('unnamed'));
      this.label = this.unnamedLabel;
      this.work = this.onDevice ? Work.Kernel : Work.Cpu;
    } else {
      this.label = this.findLabel(plane.kinds.label[kind]);
      this.work = this.findWork(kind);
      if (isPlain) {
        this.labelOfKind[kind] = this.label;
        this.workOfKind[kind] = this.work;
      }
    }
    if (durationPs === 0 && !this.onDevice && this.tables.labels.isOp.values[this.label] === 0) this.work = Work.Marker;
  }

  private findWork(kind: number): Work {
    const { bits } = this.record;
    if (!this.onDevice && (bits & Stat.correlation_id) === 0) return Work.Cpu;
    if (this.onDevice && (bits & Stat.memcpy_details) !== 0) return Work.Transfer;
    if (this.namedWork[kind] === UNSET) {
      const name = this.tables.strings.bytesOf(this.tables.labels.name.values[this.record.plane.kinds.label[kind]]);
      if (this.onDevice) this.namedWork[kind] = isCopyName(name) ? Work.Transfer : Work.Kernel;
      else this.namedWork[kind] = findText(name, 0, name.length, 'Synchronize') < name.length ? Work.Wait : Work.Launch;
    }
    return this.namedWork[kind] as Work;
  }

  private findLabel(namedLabel: number): number {
    const { record } = this;
    const { labels } = this.tables;
    const isCompiled = (record.bits & (Stat.hlo_op | Stat.hlo_category)) !== 0;
    // On the host, `tf_op` is mostly the op on whose behalf memory was allocated, not what the event is.
    if (!isCompiled && !this.onDevice) return namedLabel;
    const name = labels.name.values[namedLabel];
    // Older files give a kernel's op only as the outermost level of its annotation.
    const owner = this.ownerOf(record.text(Stat.tf_op) || record.text(Stat['level 0']));
    if (owner.op !== 0) return labels.ofOp(name, owner.op, owner.node);
    if (!isCompiled) return owner.node === 0 ? namedLabel : labels.ofOp(name, name, owner.node);
    const category = this.copied(record.text(Stat.hlo_category));
    const instruction = (category === 0 && this.copied(record.text(Stat.hlo_op))) || name;
    return labels.ofOp(name, category || this.opcodeOf(instruction), owner.node || instruction);
  }

  /** TensorFlow writes `node:Op`, and JAX `jit(f)/add:`, which has no op type. */
  private ownerOf(text: StringId): { node: StringId; op: StringId } {
    let owner = this.owners.get(text);
    if (owner) return owner;
    const { strings, labels } = this.tables;
    const bytes = this.record.plane.statNames.texts.bytesOf(text);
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

  /** A text of the plane as one of the trace's strings. */
  private copied(text: StringId): StringId {
    let id = this.copiedTexts.get(text);
    if (id === undefined) {
      const bytes = this.record.plane.statNames.texts.bytesOf(text);
      this.copiedTexts.set(text, (id = this.tables.strings.intern(bytes, 0, bytes.length)));
    }
    return id;
  }
}
