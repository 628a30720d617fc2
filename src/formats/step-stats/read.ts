import type { ByteSource, Span } from '../../model/source.ts';
import type { BuiltTrace } from '../../model/trace-builder.ts';
import type { Trace } from '../../model/trace.ts';
import { plural } from '../../model/units.ts';
import { placeEvents } from '../devices/place-events.ts';
import type { ReadContext } from '../read-context.ts';
import { EXACT_RANGE_NS } from '../trace-records.ts';
import { stepStatsDetails } from './details.ts';
import { listEntries } from './entries.ts';
import { scanEntries, type Scan } from './scan.ts';

/** TensorFlow's collector drops, without a word, every record after this many. */
const COLLECTOR_LIMIT = 2 ** 20;

/** Reads the StepStats whose occurrences are at `spans`; `null` if it has no records. */
export async function readStepStats(source: ByteSource, spans: Span[], context: ReadContext): Promise<Trace | null> {
  const { entries, cut } = await listEntries(source, spans);
  const scan = await scanEntries(source, entries, context);
  const { count } = scan.builder;
  if (cut || scan.cut) context.warn(`The step stats are cut short. Showing ${plural(count, 'complete record')}.`);
  if (count === 0) return null;
  if (count === COLLECTOR_LIMIT) {
    context.warn(`TensorFlow stops recording at ${plural(count, 'record')}, so the end of this step may be missing.`);
  }

  let built = build(scan);
  if (Math.abs(built.shiftNs) > EXACT_RANGE_NS) {
    // The first record's start, taken as the origin, was corrupt.
    const again = { ...context, advance: () => context.advance(0) };
    built = build(await scanEntries(source, entries, again, Number(built.trace.originNs / 1000n)));
  }
  for (const warning of built.warnings) context.warn(warning);
  return { ...built.trace, details: stepStatsDetails(source, entries, built) };
}

function build({ builder, sources, originMicros }: Scan): BuiltTrace {
  placeEvents(builder, sources);
  return builder.finish(BigInt(originMicros) * 1000n);
}
