import { Work } from '../../model/trace.ts';
import type { LabelTables } from '../devices/annotation.ts';
import { deviceWork, driverWork, OpAttribution } from '../devices/xprof-events.ts';
import type { EventRecord } from './event-record.ts';
import { Stat } from './stats.ts';

/** The stats that can change an event's label or work. */
export const MEANING_BITS =
  Stat.tf_op | Stat['level 0'] | Stat.hlo_op | Stat.hlo_category | Stat.correlation_id | Stat.memcpy_details;
const UNSET = 255;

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
  private readonly attribution: OpAttribution;
  private unnamedLabel = -1;

  constructor(tables: LabelTables, record: EventRecord, onDevice: boolean) {
    const { size } = record.plane.kinds.ids;
    this.tables = tables;
    this.record = record;
    this.onDevice = onDevice;
    this.attribution = new OpAttribution(tables, record.plane.statNames.texts);
    this.labelOfKind = new Uint32Array(size);
    this.workOfKind = new Uint8Array(size).fill(UNSET);
    this.namedWork = new Uint8Array(size).fill(UNSET);
  }

  /** Call after the record has read an event. */
  update(): void {
    const { kind, bits, durationPs, plane } = this.record;
    const namedLabel = kind < 0 ? -1 : plane.kinds.label[kind];
    if (namedLabel < 0) this.setUnnamed();
    else if (this.onDevice || (bits & MEANING_BITS) !== 0) this.setFromStats(kind, namedLabel);
    else {
      this.label = namedLabel;
      this.work = Work.Cpu;
    }
    if (durationPs === 0 && !this.onDevice && this.tables.labels.isOp.values[this.label] === 0) this.work = Work.Marker;
  }

  private setUnnamed(): void {
    this.unnamedCount++;
    if (this.unnamedLabel < 0) this.unnamedLabel = this.tables.labels.ofName(this.tables.strings.internText('unnamed'));
    this.label = this.unnamedLabel;
    this.work = this.onDevice ? Work.Kernel : Work.Cpu;
  }

  private setFromStats(kind: number, namedLabel: number): void {
    const isPlain = (this.record.ownBits & MEANING_BITS) === 0;
    const isKnown = isPlain && this.workOfKind[kind] !== UNSET;
    this.label = isKnown ? this.labelOfKind[kind] : this.findLabel(namedLabel);
    this.work = isKnown ? (this.workOfKind[kind] as Work) : this.findWork(kind);
    if (!isPlain) return;
    this.labelOfKind[kind] = this.label;
    this.workOfKind[kind] = this.work;
  }

  private findWork(kind: number): Work {
    const { bits } = this.record;
    if (!this.onDevice && (bits & Stat.correlation_id) === 0) return Work.Cpu;
    if (this.onDevice && (bits & Stat.memcpy_details) !== 0) return Work.Transfer;
    if (this.namedWork[kind] === UNSET) {
      const name = this.tables.strings.bytesOf(this.tables.labels.name.values[this.record.plane.kinds.label[kind]]);
      this.namedWork[kind] = this.onDevice ? deviceWork(name) : driverWork(name);
    }
    return this.namedWork[kind] as Work;
  }

  private findLabel(namedLabel: number): number {
    const { record, onDevice } = this;
    if (!onDevice && (record.bits & (Stat.hlo_op | Stat.hlo_category)) === 0) return namedLabel;
    // Older files give a kernel's op only as the outermost level of its annotation.
    const tfOp = record.text(Stat.tf_op) || record.text(Stat['level 0']);
    return this.attribution.label(namedLabel, onDevice, tfOp, record.text(Stat.hlo_op), record.text(Stat.hlo_category));
  }
}
