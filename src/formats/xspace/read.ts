import { lazy } from '../../model/memo.ts';
import type { ByteSource, Span } from '../../model/source.ts';
import { StringTable } from '../../model/strings.ts';
import { TraceBuilder } from '../../model/trace-builder.ts';
import type { Trace } from '../../model/trace.ts';
import { plural } from '../../model/units.ts';
import { stepsOf } from '../devices/steps.ts';
import type { ReadContext } from '../read-context.ts';
import { eventsInPushOrder } from '../trace-records.ts';
import { tagOf, WireType } from '../wire/cursor.ts';
import { listFields, type Field } from '../wire/fields.ts';
import { readAhead } from '../wire/read-ahead.ts';
import { readText } from '../wire/spans.ts';
import { alignLines } from './align.ts';
import { readCounters } from './counters.ts';
import { readEventDetail } from './event-detail.ts';
import { eventPass } from './event-pass.ts';
import { readLabelFacts } from './label-facts.ts';
import { readLinks } from './links.ts';
import { readMemory } from './memory.ts';
import { placeLines } from './place-lines.ts';
import { planeSites } from './plane-devices.ts';
import { readPlane, type Plane } from './plane.ts';
import { scanLines, type PlaneScan } from './scan.ts';
import { stepMarks } from './steps.ts';

const PLANES = tagOf(1, WireType.Bytes);
const ERRORS = tagOf(2, WireType.Bytes);
const WARNINGS = tagOf(3, WireType.Bytes);
const HOSTNAMES = tagOf(4, WireType.Bytes);
/** Fewer than a real event takes. */
const BYTES_PER_EVENT = 14;

/** Reads the XSpace at `span`; `null` if it has no events. */
export async function readXSpace(source: ByteSource, span: Span, context: ReadContext): Promise<Trace | null> {
  const fields = await listFields(source, span);
  const buffered = readAhead(source);
  for (const error of await readTexts(buffered, fields, ERRORS))
    context.warn(`The profiler reported an error: ${error}`);
  for (const warning of await readTexts(buffered, fields, WARNINGS)) context.warn(`The profiler warned: ${warning}`);

  const builder = new TraceBuilder((span.end - span.start) / BYTES_PER_EVENT);
  const texts = new StringTable();
  const planes: Plane[] = [];
  for (const field of fields)
    if (field.tag === PLANES) planes.push(await readPlane(source, field, builder, texts, context));
  const sites = planeSites(planes, await readTexts(buffered, fields, HOSTNAMES));
  const scans: PlaneScan[] = [];
  for (const [plane, { device }] of sites) {
    scans.push(await scanLines(buffered, plane, device.kind !== 'cpu', builder, context));
  }
  texts.releaseInput();

  if ([...fields, ...planes, ...scans].some(({ cut }) => cut)) {
    context.warn(`The profile is cut short. Showing ${plural(builder.count, 'complete event')}.`);
  }
  const unnamedCount = scans.reduce((sum, scan) => sum + scan.unnamedCount, 0);
  if (unnamedCount > 0) context.warn(`The file lacks the names of ${plural(unnamedCount, 'event')}.`);
  if (builder.count === 0) return null;

  const scanned = scans.flatMap((scan) => scan.lines);
  const { originNs, aggregatedCount } = alignLines(builder, scanned, sites);
  if (aggregatedCount > 0) {
    const totals = plural(aggregatedCount, 'total');
    context.warn(
      `The file has ${totals} of many runs, with no start time. Each is drawn from the start and counts as one run.`,
    );
  }
  const lines = placeLines(builder, scanned, sites);
  const marks = stepMarks(builder, lines);
  const built = builder.finish(originNs);
  for (const warning of built.warnings) context.warn(warning);

  const { trace } = built;
  const eventOfRecord = lazy(() => eventsInPushOrder(built));
  const pass = eventPass(source, lines, eventOfRecord);
  return {
    ...trace,
    steps: stepsOf(marks, built.shiftNs, trace.spanNs),
    counters: await readCounters(source, trace, lines, eventOfRecord),
    details: {
      event: (event) => readEventDetail(source, trace, planes, event),
      links: lazy(() => readLinks(trace, pass)),
      memory: lazy(() => readMemory(trace, pass)),
      phases: () => Promise.resolve(null),
      labelFacts: lazy(() => readLabelFacts(trace, pass)),
    },
  };
}

async function readTexts(source: ByteSource, fields: Field[], wanted: number): Promise<string[]> {
  const texts: string[] = [];
  for (const field of fields) if (field.tag === wanted && !field.cut) texts.push(await readText(source, field));
  return texts;
}
