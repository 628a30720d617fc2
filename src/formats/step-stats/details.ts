import { lazy } from '../../model/memo.ts';
import type { ByteSource, Span } from '../../model/source.ts';
import type { BuiltTrace } from '../../model/trace-builder.ts';
import type { TraceDetails } from '../../model/trace-details.ts';
import { eventsInPushOrder } from '../trace-records.ts';
import { recordPass } from './entries.ts';
import { readEventDetail } from './event-detail.ts';
import { readLinks } from './links.ts';
import { readMemory } from './memory.ts';
import { readPhases } from './phases.ts';

export function stepStatsDetails(source: ByteSource, entries: Span[], built: BuiltTrace): TraceDetails {
  const { trace } = built;
  const pass = recordPass(
    source,
    entries,
    lazy(() => eventsInPushOrder(built)),
  );
  return {
    event: (event) => readEventDetail(source, trace, event),
    links: lazy(() => readLinks(trace, pass)),
    memory: lazy(() => readMemory(trace, pass)),
    phases: lazy(() => readPhases(trace, pass)),
    labelFacts: () => Promise.resolve(new Map()),
  };
}
