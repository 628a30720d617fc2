import { StringTable, type StringId } from '../../model/strings.ts';
import type { TraceBuilder } from '../../model/trace-builder.ts';
import { Work } from '../../model/trace.ts';
import { annotationLabel, plainLabel } from '../devices/annotation.ts';
import { isCopyName } from '../devices/copies.ts';
import { fullNameLabel, OpAttribution } from '../devices/xprof-events.ts';
import { WORK_CATEGORIES } from './exported.ts';
import { Arg, argBits, Key, type TraceRecord } from './record.ts';

interface Category {
  work: Work;
  /** `op`: its name is an op's. `typed`: its name only repeats `args.op`. `exported`: its name is the bar's. */
  naming: 'plain' | 'op' | 'typed' | 'exported';
}

const XPROF_ARGS = argBits(Arg.long_name, Arg.tf_op, Arg['level 0'], Arg.hlo_op, Arg.hlo_category, Arg.memcpy_details);

const plain = (work: Work): Category => ({ work, naming: 'plain' });
const UNKNOWN_CATEGORY = plain(Work.Cpu);
/** timeline.py's one category; then PyTorch's, each with its spelling before version 1.12. */
const CATEGORIES = new Map<string, Category>([
  ['Op', { work: Work.Cpu, naming: 'typed' }],
  ['cpu_op', { work: Work.Cpu, naming: 'op' }],
  ['Operator', { work: Work.Cpu, naming: 'op' }],
  ['kernel', plain(Work.Kernel)],
  ['Kernel', plain(Work.Kernel)],
  ['gpu_memset', plain(Work.Kernel)],
  ['Memset', plain(Work.Kernel)],
  ['gpu_memcpy', plain(Work.Transfer)],
  ['Memcpy', plain(Work.Transfer)],
  ['cuda_sync', plain(Work.Wait)],
  ['gpu_user_annotation', plain(Work.Marker)],
  ['Trace', plain(Work.Marker)],
  ...WORK_CATEGORIES.map((name, work) => [name, { work: work as Work, naming: 'exported' }] as const),
]);

/** Says what a slice is from its own record. What its thread adds to that is settled at the end of the file. */
export class SliceKinds {
  /** Of the record last read. */
  label = 0;
  work: Work = Work.Cpu;
  /** Its label should its process turn out to be a device, where `tf_op` names the op that it belongs to. */
  deviceLabel = 0;
  private readonly builder: TraceBuilder;
  private readonly statTexts = new StringTable();
  private readonly attribution: OpAttribution;
  private readonly categoryTexts = new StringTable();
  private readonly categories: Category[] = [UNKNOWN_CATEGORY];
  private readonly opTexts = new StringTable();
  /** By id in `opTexts`: the op type, or 0 for none; and whether it is a copy. */
  private readonly opTypes: { op: StringId; isCopy: boolean }[] = [{ op: 0, isCopy: false }];

  constructor(builder: TraceBuilder) {
    this.builder = builder;
    this.attribution = new OpAttribution(builder, this.statTexts);
  }

  read(record: TraceRecord): void {
    const { work, naming } = (this.categories[record.intern(Key.cat, this.categoryTexts)] ??=
      CATEGORIES.get(record.text(Key.cat)) ?? UNKNOWN_CATEGORY);
    const { strings, labels } = this.builder;
    const { args } = record;
    this.work = work;
    if (args.has(Arg.op) && args.has(Arg.name)) {
      this.label = this.deviceLabel = this.labelOfNode(record, naming);
      return;
    }
    const name = record.intern(Key.name, strings);
    if ((args.fieldsPresent & XPROF_ARGS) !== 0) this.readXprofArgs(record, name);
    else this.label = this.deviceLabel = naming === 'op' ? labels.ofOp(name, name, name) : labels.ofName(name);
  }

  private readXprofArgs(record: TraceRecord, name: StringId): void {
    const { args } = record;
    const texts = this.statTexts;
    const full = args.has(Arg.long_name) ? args.withBytes(args.find(Arg.long_name), this.labelOfFullName) : -1;
    const named = full >= 0 ? full : this.builder.labels.ofName(name);
    const tfOp = record.internArg(Arg.tf_op, texts) || record.internArg(Arg['level 0'], texts);
    const hloOp = record.internArg(Arg.hlo_op, texts);
    const hloCategory = record.internArg(Arg.hlo_category, texts);
    this.label = this.attribution.label(named, false, tfOp, hloOp, hloCategory);
    this.deviceLabel = this.attribution.label(named, true, tfOp, hloOp, hloCategory);
    if (args.has(Arg.memcpy_details)) this.work = Work.Transfer;
  }

  private labelOfNode(record: TraceRecord, naming: Category['naming']): number {
    const { strings, labels } = this.builder;
    if (naming === 'exported') {
      const name = record.intern(Key.name, strings);
      return labels.ofOp(name, record.internArg(Arg.op, strings), record.internArg(Arg.name, strings));
    }
    const { op, isCopy } = (this.opTypes[record.internArg(Arg.op, this.opTexts)] ??= this.opTypeOf(record));
    if (op === 0) return record.args.withBytes(record.args.find(Arg.name), this.labelOfAnnotation);
    const node = record.args.internInOrder(record.args.find(Arg.name), strings);
    const name = naming === 'typed' ? op : record.intern(Key.name, strings);
    return labels.ofOp(name === op && !isCopy ? node : name, op, node);
  }

  /** timeline.py writes "unknown" when it cannot parse a label, and leaves a `#id=8#` suffix on the type. */
  private opTypeOf(record: TraceRecord): { op: StringId; isCopy: boolean } {
    const { strings } = this.builder;
    const op = strings.internText(record.argText(Arg.op).replace(/^unknown$|#.*/s, ''));
    return { op, isCopy: isCopyName(strings.bytesOf(op)) };
  }

  private readonly labelOfFullName = (bytes: Uint8Array, start: number, end: number): number =>
    fullNameLabel(this.builder, bytes, start, end);

  private readonly labelOfAnnotation = (bytes: Uint8Array, start: number, end: number): number => {
    const label = annotationLabel(this.builder, bytes, start, end);
    return label >= 0 ? label : plainLabel(this.builder, bytes, start, end);
  };
}
