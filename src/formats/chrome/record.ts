import type { StringId, StringTable } from '../../model/strings.ts';
import { JsonObject } from './json/object.ts';
import { JsonWindow } from './json/window.ts';

/** The keys of a trace event that the reader looks for. */
export const Key = {
  ph: 1,
  name: 2,
  cat: 3,
  pid: 4,
  tid: 5,
  ts: 6,
  dur: 7,
  args: 8,
  id: 9,
  id2: 10,
  bp: 11,
  bind_id: 12,
  flow_in: 13,
  flow_out: 14,
  entries: 15,
} as const;

/** The same within its `args`. */
export const Arg = {
  name: 1,
  op: 2,
  input0: 3,
  snapshot: 4,
  long_name: 5,
  tf_op: 6,
  hlo_op: 7,
  step_num: 8,
  correlation: 9,
  correlation_id: 10,
  memcpy_details: 11,
  Bytes: 12,
  Addr: 13,
  'Total Allocated': 14,
  'Device Type': 15,
  'Device Id': 16,
  sort_index: 17,
  labels: 18,
  stepscope_lane: 19,
  hlo_category: 20,
  flops: 21,
  bytes_accessed: 22,
  source: 23,
  'level 0': 24,
  bytes: 25,
} as const;

/** For a test against `args.fieldsPresent`. */
export function argBits(...args: number[]): number {
  return args.reduce((bits, arg) => bits | (1 << arg), 0);
}

/** Values of `ph`, as character codes. */
export const Phase = {
  Slice: 0x58, // X
  Begin: 0x42, // B
  End: 0x45, // E
  Instant: 0x69, // i
  OldInstant: 0x49, // I
  Mark: 0x52, // R
  Counter: 0x43, // C
  Metadata: 0x4d, // M
  FlowStart: 0x73, // s
  FlowStep: 0x74, // t
  FlowEnd: 0x66, // f
  AsyncBegin: 0x62, // b
  AsyncEnd: 0x65, // e
  AsyncInstant: 0x6e, // n
  OldAsyncBegin: 0x53, // S
  OldAsyncEnd: 0x46, // F
  Snapshot: 0x4f, // O
} as const;

/** One entry of `traceEvents`. A scan has a single one, which it fills again for each entry. */
export class TraceRecord {
  readonly window = new JsonWindow();
  readonly args = new JsonObject(this.window, Arg);
  readonly members = new JsonObject(this.window, Key, { field: Key.args, object: this.args });
  private start = 0;
  private end = 0;

  /** Returns where the record ends in the window. */
  scan(start: number): number {
    this.start = start;
    return (this.end = this.members.scan(start));
  }

  /** Where its opening brace is in the file. */
  get offset(): number {
    return this.window.base + this.start;
  }

  get phase(): number {
    return this.members.initial(this.members.find(Key.ph));
  }

  /** One of PyTorch's `[memory]` instants: an allocation, or a free. */
  get isAllocation(): boolean {
    const { args } = this;
    return args.has(Arg.Bytes) && args.has(Arg['Device Type']) && this.phase === Phase.Instant;
  }

  /** As written. */
  json(): string {
    return this.window.text(this.start, this.end);
  }

  text(key: number): string {
    return this.members.text(this.members.find(key));
  }

  intern(key: number, strings: StringTable): StringId {
    return this.members.intern(this.members.find(key), strings);
  }

  /** The id of an async span or a flow. */
  internId(strings: StringTable): StringId {
    return this.intern(this.members.has(Key.id2) ? Key.id2 : Key.id, strings);
  }

  /** The process, if the id is local to it; else 0. */
  internIdScope(strings: StringTable): StringId {
    return this.members.has(Key.id2) && this.text(Key.id2).includes('"local"') ? this.intern(Key.pid, strings) : 0;
  }

  internArg(arg: number, strings: StringTable): StringId {
    return this.args.intern(this.args.find(arg), strings);
  }

  argText(arg: number): string {
    return this.args.text(this.args.find(arg));
  }

  argNumber(arg: number): number {
    return this.args.number(this.args.find(arg));
  }

  /** `ts`, counted from a whole number of microseconds. */
  timeNs(originUs: number): number {
    return this.members.thousandthsFrom(this.members.find(Key.ts), originUs);
  }
}
