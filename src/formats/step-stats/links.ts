import type { EventLinks } from '../../model/trace-details.ts';
import { inputLinker } from '../devices/input-links.ts';
import { addLaunchLinks } from '../devices/launch-links.ts';
import type { TraceEvents } from '../devices/node-runs.ts';
import { LinkList } from '../trace-records.ts';
import type { RecordPass } from './entries.ts';
import { forEachInput } from './inputs.ts';
import { RecordHead } from './record.ts';

/** Joins each execution to those that made its inputs, and each kernel to its launch. */
export async function readLinks(trace: TraceEvents, pass: RecordPass): Promise<EventLinks> {
  const links = new LinkList();
  const link = inputLinker(trace, links);
  const head = new RecordHead(0);
  await pass((cursor, recordEnd, event) => {
    head.read(cursor, recordEnd);
    forEachInput(cursor.bytes, head, (start, end) => link(event, cursor.bytes, start, end));
  });
  trace.strings.releaseInput();
  addLaunchLinks(trace, links);
  return links.finish();
}
