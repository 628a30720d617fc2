import { Keys } from '../../model/keys.ts';
import { Arg, Key, type TraceRecord } from './record.ts';

export interface Process {
  /** As written. A number and its digits in a string are the same id. */
  id: string;
  name: string;
  /** PyTorch names all its processes alike, and tells them apart here: "CPU", "GPU 0". */
  labels: string;
  sortIndex: number;
  /** Index into the trace's devices, once it has one. */
  device: number;
  /** It has PyTorch's `[memory]` instants. */
  allocates: boolean;
}

export interface Thread {
  process: Process;
  id: string;
  name: string;
  sortIndex: number;
  /** In a file that we exported, the lane that this is a row of; else NaN. */
  exportedLane: number;
  isAsync: boolean;
}

/** The processes and threads met so far. Their names can come anywhere in the file, so use them only at its end. */
export class Threads {
  readonly all: Thread[] = [];
  private readonly keys = new Keys();
  private readonly processById = new Map<number, Process>();

  /** The index of the record's thread. With `isAsync`, of a made-up one for its process and category. */
  indexOf(record: TraceRecord, isAsync: boolean = false): number {
    const { texts } = this.keys;
    const pid = record.intern(Key.pid, texts);
    const tid = record.intern(isAsync ? Key.cat : Key.tid, texts);
    const index = this.keys.of(pid, tid, isAsync ? 1 : 0);
    if (index === this.all.length) this.add(pid, texts.get(tid), isAsync);
    return index;
  }

  processes(): Process[] {
    return [...this.processById.values()];
  }

  readMetadata(record: TraceRecord): void {
    const thread = this.all[this.indexOf(record)];
    const { process } = thread;
    const kind = record.text(Key.name);
    if (kind === 'process_name') process.name = record.argText(Arg.name).trim();
    else if (kind === 'process_labels') process.labels = record.argText(Arg.labels).trim();
    else if (kind === 'process_sort_index') process.sortIndex = record.argNumber(Arg.sort_index) || 0;
    else if (kind === 'thread_sort_index') thread.sortIndex = record.argNumber(Arg.sort_index) || 0;
    else if (kind === 'thread_name') {
      thread.name = record.argText(Arg.name).trim();
      thread.exportedLane = record.argNumber(Arg.stepscope_lane);
    }
  }

  private add(pid: number, tid: string, isAsync: boolean): void {
    const id = this.keys.texts.get(pid);
    const process = this.processById.get(pid) ?? {
      id,
      name: '',
      labels: '',
      sortIndex: 0,
      device: -1,
      allocates: false,
    };
    this.processById.set(pid, process);
    const asyncName = isAsync ? `${tid} async spans`.trim() : '';
    this.all.push({ process, id: asyncName || tid, name: asyncName, sortIndex: 0, exportedLane: NaN, isAsync });
  }
}
