import type { LabelFacts } from '../../model/trace-details.ts';
import { isCounted } from '../../model/trace.ts';
import type { TraceEvents } from '../devices/node-runs.ts';
import type { EventPass } from './event-pass.ts';
import { Stat } from './stats.ts';

/**
 * The compiler's figures for each label. Instructions of one name in several programs share a label,
 * so its FLOPs and bytes are the mean over its runs, which keeps their totals true.
 */
export async function readLabelFacts(trace: TraceEvents, pass: EventPass): Promise<Map<number, LabelFacts>> {
  const facts = new Map<number, LabelFacts>();
  const runs = new Uint32Array(trace.labels.count);
  await pass(Stat.flops | Stat.bytes_accessed | Stat.source | Stat.hlo_category, (record, event) => {
    if (!isCounted(trace.work[event])) return;
    const label = trace.label[event];
    let known = facts.get(label);
    if (!known) {
      const { texts } = record.plane.statNames;
      const text = (bit: number): string | undefined => texts.get(record.text(bit)) || undefined;
      facts.set(label, (known = { sourceLine: text(Stat.source), category: text(Stat.hlo_category) }));
    }
    const flops = record.number(Stat.flops);
    const bytesAccessed = record.number(Stat.bytes_accessed);
    // The compiler writes a negative figure for one that it does not know.
    if (flops >= 0) known.flops = (known.flops ?? 0) + flops;
    if (bytesAccessed >= 0) known.bytesAccessed = (known.bytesAccessed ?? 0) + bytesAccessed;
    runs[label]++;
  });
  for (const [label, known] of facts) {
    if (known.flops) known.flops /= runs[label];
    if (known.bytesAccessed) known.bytesAccessed /= runs[label];
  }
  return facts;
}
