import * as v from 'valibot';

export const finiteSchema = v.pipe(v.number(), v.finite());

export const targetSchema = v.object({ profileId: v.string(), step: v.nullable(v.string()) });

export const timeRangeSchema = v.pipe(
  v.object({ startNs: finiteSchema, endNs: finiteSchema }),
  v.check(({ startNs, endNs }) => startNs < endNs),
);

export const selectionSchema = v.object({
  node: v.string(),
  device: v.optional(v.string()),
  lane: v.optional(v.string()),
  startNs: v.optional(finiteSchema),
  durationNs: v.optional(finiteSchema),
  graph: v.optional(v.string()),
  partition: v.optional(finiteSchema),
});
