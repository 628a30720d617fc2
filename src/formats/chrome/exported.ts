import * as v from 'valibot';

/** What our own export adds to the format, so that it reads back with the same figures. */

/** The categories of slices, by `Work` value. */
export const WORK_CATEGORIES = ['cpu', 'launch', 'kernel', 'transfer', 'wait', 'mirror', 'marker'].map(ours);
/** The categories of flows, by `LinkKind`. Each end comes right after its slice, as times alone can be ambiguous. */
export const LINK_CATEGORIES = ['data', 'control', 'launches', 'flow'].map(ours);
/** The categories of counters. */
export const COUNTER_CATEGORY = ours('counter');
export const MEMORY_CATEGORY = ours('memory');
export const ESTIMATED_MEMORY_CATEGORY = ours('estimated-memory');

const index = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

/** The value of the top-level key `stepscope`. A device's process id is its index plus one. */
export const ExportedOutline = v.pipe(
  v.object({
    devices: v.array(
      v.object({
        name: v.string(),
        host: v.string(),
        kind: v.picklist(['cpu', 'gpu', 'tpu']),
        fullName: v.string(),
        model: v.optional(v.string()),
        caveat: v.optional(v.string()),
        peakFlopsPerSecond: v.optional(v.number()),
        peakBytesPerSecond: v.optional(v.number()),
      }),
    ),
    lanes: v.array(
      v.object({
        device: index,
        name: v.string(),
        description: v.string(),
        sourceName: v.string(),
        nests: v.boolean(),
        mirror: v.boolean(),
        rank: v.number(),
      }),
    ),
    steps: v.array(v.object({ name: v.string(), startNs: v.number(), endNs: v.number() })),
  }),
  v.check(({ devices, lanes }) => lanes.every(({ device }) => device < devices.length)),
);
export type ExportedOutline = v.InferOutput<typeof ExportedOutline>;

function ours(name: string): string {
  return `stepscope.${name}`;
}
