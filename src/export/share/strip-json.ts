import { readRecordAt, recordTexts } from '../../formats/chrome/scan.ts';
import { readText } from '../../formats/wire/spans.ts';
import type { ByteSource } from '../../model/source.ts';
import type { TimeRange, Trace } from '../../model/trace.ts';
import { PRIVATE_ARGUMENT, SHARED_HEADER_KEYS } from './policy.ts';

/** The part of a message's trace to keep. */
export interface Cut {
  trace: Trace;
  window: TimeRange;
  /** Where the records of the events in the window are. */
  keptOffsets: Set<number>;
}

type JsonRecord = Record<string, unknown>;

/** Chrome JSON without what `policy.ts` keeps private, in pieces. */
export async function* stripJson(source: ByteSource, cut: Cut | null, isCutShort: boolean): AsyncGenerator<string> {
  const keeps = cut && (await recordFilter(source, cut));
  const batches = recordTexts(source);
  yield '{"traceEvents":[';
  let separator = '';
  let batch = await batches.next();
  for (; !batch.done; batch = await batches.next()) {
    const kept = batch.value.filter(({ offset, text }) => keeps?.(offset, text) ?? true);
    if (kept.length === 0) continue;
    yield separator + kept.map(({ text }) => withoutValues(text)).join(',\n');
    separator = ',\n';
  }
  yield ']';
  for (const key of SHARED_HEADER_KEYS) {
    const span = batch.value.get(key);
    if (span) yield `,"${key}":${await readText(source, span)}`;
  }
  yield isCutShort ? ',"' : '}';
}

function withoutValues(text: string): string {
  if (!text.includes(PRIVATE_ARGUMENT)) return text;
  return JSON.stringify(JSON.parse(text), (key, value: unknown) => (key === PRIVATE_ARGUMENT ? undefined : value));
}

/** An end goes with its beginning, names always stay, and flows and counters go by their time. */
async function recordFilter(
  source: ByteSource,
  { trace, window, keptOffsets }: Cut,
): Promise<(offset: number, text: string) => boolean> {
  const timeNs = (record: JsonRecord): number => Number(record.ts) * 1000;
  const first = JSON.parse((await readRecordAt(source, trace.recordOffset[0])).json()) as JsonRecord;
  const originNs = timeNs(first) - trace.startNs[0];
  const begun = new Map<string, boolean[]>();
  return (offset, text) => {
    const record = JSON.parse(text) as JsonRecord;
    const phase = String(record.ph);
    const atNs = timeNs(record) - originNs;
    const kept =
      phase === 'M' || keptOffsets.has(offset) || (phase !== 'X' && atNs >= window.startNs && atNs <= window.endNs);
    if (!/^[BE]$/i.test(phase)) return kept;
    const track = JSON.stringify(/[BE]/.test(phase) ? [record.pid, record.tid] : [record.cat, record.id, record.id2]);
    if (/E/i.test(phase)) return begun.get(track)?.pop() ?? false;
    if (!begun.get(track)?.push(kept)) begun.set(track, [kept]);
    return kept;
  };
}
