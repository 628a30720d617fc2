import { rollups } from 'd3-array';
import { forwardName, scopeOf } from '../../analysis/scopes.ts';
import { memoize } from '../../model/memo.ts';
import { nameSlot, opSlot, SLOT_COUNT } from '../../model/palette.ts';
import type { StringId } from '../../model/strings.ts';
import { Work, type Trace } from '../../model/trace.ts';
import { GREY_CODE, RAMP_STEPS, type ColourMode } from './colour-codes.ts';

export type ColourKey =
  | { kind: 'names'; entries: { name: string; code: number }[] }
  | { kind: 'ramp'; title: string; unit: 'time' | 'bytes'; lowest: number; highest: number };

export interface Colouring {
  codeOf(event: number): number;
  /** What the legend shows. */
  key(): ColourKey;
}

const KEY_ENTRIES = 12;
/** The legend is drawn from this many events at most, spread evenly over the trace. */
const KEY_SAMPLES = 50_000;
const SCOPE_SAMPLES = 2000;
const DEEPEST_SCOPE = 5;
/** The ramp is logarithmic, and its top is this many times its bottom. */
const RAMP_RATIO = 1e4;
const NO_SCOPE = 'no scope';

export function colouringOf(trace: Trace, mode: ColourMode): Colouring | Promise<Colouring> {
  return { op: byOp, scope: byScope, duration: byDuration, memory: byMemory }[mode](trace);
}

function byName(
  trace: Trace,
  idOfLabel: Uint32Array,
  nameOf: (text: string) => string,
  slotOf: (name: string) => number,
): Colouring {
  const { strings, label, work, durationNs, eventCount } = trace;
  const nameOfId = (id: StringId): string => nameOf(strings.get(id));
  // A slot plus one, found on first sight: a screen shows few of a million names.
  const slots = new Uint8Array(strings.size);
  return {
    codeOf(event) {
      if (work[event] === Work.Wait) return GREY_CODE;
      const id = idOfLabel[label[event]];
      return (slots[id] ||= slotOf(nameOfId(id)) + 1) - 1;
    },
    key() {
      const timeById = new Map<StringId, number>();
      for (let event = 0; event < eventCount; event += Math.ceil(eventCount / KEY_SAMPLES)) {
        if (work[event] > Work.Transfer) continue;
        const id = idOfLabel[label[event]];
        timeById.set(id, (timeById.get(id) ?? 0) + durationNs[event]);
      }
      const timeByName = new Map<string, number>();
      for (const [id, ns] of timeById) timeByName.set(nameOfId(id), (timeByName.get(nameOfId(id)) ?? 0) + ns);
      const longest = [...timeByName].sort((a, b) => b[1] - a[1]).slice(0, KEY_ENTRIES);
      return { kind: 'names', entries: longest.map(([name]) => ({ name, code: slotOf(name) })) };
    },
  };
}

const byOp = memoize((trace: Trace) => byName(trace, trace.labels.op, (op) => op, opSlot));

/** A gradient takes the scope of its forward op, so a layer has one colour in both passes. */
function scopeAtDepth(node: string, depth: number): string {
  return scopeOf(forwardName(node)).split('/', depth).join('/') || NO_SCOPE;
}

/** Goes down the scopes until none holds most of the nodes: a model under one root would be all one colour. */
const byScope = memoize((trace: Trace) => {
  const { labels, strings } = trace;
  const nodes: string[] = [];
  for (let label = 0; label < labels.count; label += Math.ceil(labels.count / SCOPE_SAMPLES)) {
    const node = strings.get(labels.node[label]);
    if (scopeAtDepth(node, 1) !== NO_SCOPE) nodes.push(node);
  }
  const oneHoldsMost = (depth: number): boolean =>
    rollups(
      nodes,
      (group) => group.length,
      (node) => scopeAtDepth(node, depth),
    ).some(([, count]) => count > nodes.length / 2);
  let depth = 1;
  while (depth < DEEPEST_SCOPE && oneHoldsMost(depth)) depth++;
  const slotOf = (scope: string): number => (scope === NO_SCOPE ? GREY_CODE : nameSlot(scope));
  return byName(trace, labels.node, (node) => scopeAtDepth(node, depth), slotOf);
});

function byAmount(title: string, unit: 'time' | 'bytes', amounts: Float64Array | Float32Array): Colouring {
  let highest = 0;
  for (let event = 0; event < amounts.length; event++) if (amounts[event] > highest) highest = amounts[event];
  const lowest = Math.min(Math.max(highest / RAMP_RATIO, 1), highest);
  const stepsPerLog = (RAMP_STEPS - 1) / (Math.log(highest / lowest) || 1);
  return {
    codeOf: (event) =>
      SLOT_COUNT + (amounts[event] > lowest ? Math.round(Math.log(amounts[event] / lowest) * stepsPerLog) : 0),
    key: () => ({ kind: 'ramp', title, unit, lowest, highest }),
  };
}

const byDuration = memoize((trace: Trace) => byAmount('Duration', 'time', trace.durationNs));

/** What each run allocated, where the file has the records; else the size of its outputs. */
const byMemory = memoize(async (trace: Trace) => {
  const { allocators, outputs } = await trace.details.memory();
  const bytesByEvent = new Float32Array(trace.eventCount);
  const add = (events: Int32Array, bytes: Float64Array): void =>
    events.forEach((event, row) => {
      if (event >= 0 && bytes[row] > 0) bytesByEvent[event] += bytes[row];
    });
  for (const { changes, inUseIsEstimate } of allocators) if (!inUseIsEstimate) add(changes.event, changes.bytes);
  if (bytesByEvent.some((bytes) => bytes > 0)) return byAmount('Allocated by the run', 'bytes', bytesByEvent);
  add(outputs.event, outputs.requestedBytes);
  return byAmount('Size of outputs', 'bytes', bytesByEvent);
});
