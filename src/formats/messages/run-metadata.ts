import { wholeSpan, type ByteSource } from '../../model/source.ts';
import { RunMetadataSchema } from '../../proto/gen/run_metadata_pb.ts';
import type { Located } from '../graph/entries.ts';
import type { Parts } from '../parts.ts';
import type { ReadContext } from '../read-context.ts';
import { CUT_SHORT } from '../refusals.ts';
import { readStepStats } from '../step-stats/read.ts';
import { listFields } from '../wire/fields.ts';
import { spansOf } from '../wire/spans.ts';

const { stepStats, costGraph, partitionGraphs, functionGraphs } = RunMetadataSchema.field;

export async function readRunMetadata(source: ByteSource, context: ReadContext): Promise<Omit<Parts, 'messages'>> {
  const fields = await listFields(source, wholeSpan(source));
  if (fields.at(-1)?.cut) context.warn(CUT_SHORT);
  const locate = (field: { number: number }): Located[] => spansOf(fields, field).map((span) => ({ source, span }));
  return {
    trace: await readStepStats(source, spansOf(fields, stepStats), context),
    costGraph: locate(costGraph),
    partitionGraphs: locate(partitionGraphs),
    functionGraphs: locate(functionGraphs),
  };
}
