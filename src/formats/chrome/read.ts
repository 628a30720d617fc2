import { lazy } from '../../model/memo.ts';
import type { ByteSource } from '../../model/source.ts';
import type { Trace } from '../../model/trace.ts';
import { plural } from '../../model/units.ts';
import { stepsOf } from '../devices/steps.ts';
import { QUIET, type ReadContext } from '../read-context.ts';
import { eventsInPushOrder, EXACT_RANGE_NS, LinkList } from '../trace-records.ts';
import { Collector } from './collector.ts';
import { chromeDetails } from './details.ts';
import { readHeader } from './header.ts';
import { giveKernelsTheirOps, joinLaunches } from './launches.ts';
import { placeThreads } from './place.ts';
import { Arg } from './record.ts';
import { scanRecords } from './scan.ts';
import type { Scanned } from './scanned.ts';
import { stepMarks } from './steps.ts';

/** `source` is UTF-8. Returns `null` for a file without slices, instants or counters. */
export async function readChromeTrace(source: ByteSource, context: ReadContext): Promise<Trace | null> {
  const first = await readFrom(source, context, NaN);
  if (!first) return null;
  // Times count from the file's first, which can be the corrupt one.
  const isPrecise = Math.abs(first.shiftNs) < EXACT_RANGE_NS;
  const { trace, warnings } = (isPrecise ? null : await readFrom(source, QUIET, first.startUs)) ?? first;
  for (const warning of warnings) context.warn(warning);
  return trace;
}

async function readFrom(
  source: ByteSource,
  context: ReadContext,
  givenOriginUs: number,
): Promise<{ trace: Trace; warnings: string[]; shiftNs: number; startUs: number } | null> {
  const collector = new Collector(source.size, givenOriginUs);
  const header = await readHeader(source, await scanRecords(source, context, collector.visit));
  const { builder, originUs, threads, untimedRecords } = collector;
  const counterRange = builder.count === 0 ? collector.counters.range() : undefined;
  if (builder.count === 0 && !counterRange) return null;

  const spanWarnings = collector.spans.close(builder);
  const hasCorrelations = collector.correlated.id.length > 0;
  const needsThreads = hasCorrelations || collector.hasFlows || collector.hasAllocations;
  const threadOfPush = builder.lane.slice(0, needsThreads ? builder.count : 0);
  const marks = stepMarks(collector, placeThreads(collector, header));
  const built = builder.finish(header.baseNs + BigInt(originUs) * 1000n, counterRange);
  const { shiftNs } = built;
  const counters = collector.counters.finish(shiftNs);
  const toAxis = (exportedNs: number): number => exportedNs - originUs * 1000 - shiftNs;
  const trace = {
    ...built.trace,
    recordCount: collector.slices,
    counters: counters.filter(({ isShown }) => isShown).map(({ counter }) => counter),
    steps:
      header.exported?.steps
        .map(({ name, startNs, endNs }) => ({
          name,
          startNs: toAxis(startNs),
          endNs: toAxis(endNs),
        }))
        // A copy that is cut to a range still lists every step.
        .filter(({ startNs, endNs }) => endNs >= 0 && startNs <= built.trace.spanNs) ??
      stepsOf(marks, shiftNs, built.trace.spanNs),
  };

  const eventsInFile = lazy(() => eventsInPushOrder(built));
  const eventThreads = {
    ofEvent: new Int32Array(needsThreads ? built.pushOrder : []).map((pushed) => threadOfPush[pushed]),
    count: threads.all.length,
  };
  const launches = hasCorrelations ? joinLaunches(trace, collector, eventsInFile()) : new LinkList().finish();
  if (collector.anySliceHas(Arg.correlation)) giveKernelsTheirOps(trace, collector, launches, eventThreads);

  const scanned: Scanned = {
    source,
    trace,
    threads,
    eventThreads,
    counters,
    launches,
    endOffsets: collector.spans.endOffsets,
    has: {
      flows: collector.hasFlows,
      inputs: collector.anySliceHas(Arg.input0),
      launchesByNode: !hasCorrelations && !header.exported,
      allocations: collector.hasAllocations,
      snapshots: collector.hasSnapshots,
      compilerFigures: [Arg.flops, Arg.bytes_accessed, Arg.hlo_category].some((arg) => collector.anySliceHas(arg)),
    },
    eventsInFile,
    timeNs: (record) => record.timeNs(originUs) - shiftNs,
  };
  const untimed = untimedRecords > 0 ? [`Left out ${plural(untimedRecords, 'event')} without a valid timestamp.`] : [];
  return {
    trace: { ...trace, details: chromeDetails(scanned) },
    warnings: [...untimed, ...spanWarnings, ...built.warnings],
    shiftNs,
    startUs: originUs + Math.round(shiftNs / 1000),
  };
}
