import * as v from 'valibot';
import { select } from '../focus.ts';
import { linkedState } from '../linked-state.ts';
import { finiteSchema, selectionSchema } from '../schemas.ts';

const namesSchema = v.optional(v.array(v.string()), []);
const positiveSchema = v.pipe(finiteSchema, v.gtValue(0));

export const useGraphView = linkedState('graph', {
  /** The key of the graph on show; `null` for the profile's first. */
  graph: v.optional(v.nullable(v.string()), null),
  /** The graphs whose calls led here, outermost first. */
  callers: namesSchema,
  flat: v.optional(v.boolean(), false),

  allOpen: v.optional(v.boolean(), false),
  /** The keys of the groups that the user opened and closed, which override `allOpen` and the graph's own choice. */
  opened: namesSchema,
  closed: namesSchema,
  broughtBack: v.optional(v.array(v.picklist(['terminals', 'constants', 'variables', 'hubs'])), []),
  ops: namesSchema,
  devices: namesSchema,
  minTimeNs: v.optional(v.pipe(finiteSchema, v.minValue(0)), 0),
  focus: v.optional(
    v.nullable(
      v.variant('kind', [
        v.object({ kind: v.literal('path') }),
        v.object({ kind: v.picklist(['upstream', 'downstream']), origin: selectionSchema }),
        v.object({ kind: v.literal('neighbours'), origin: selectionSchema, depth: positiveSchema }),
      ]),
    ),
    null,
  ),
  /** A node that is drawn although it is set aside or filtered out, because it was selected. */
  keep: v.optional(v.nullable(selectionSchema), null),
  /** `null` for the graph's default. */
  metric: v.optional(v.nullable(v.string()), null),
  weights: v.optional(v.nullable(v.picklist(['measured', 'cost'])), null),
  lightPath: v.optional(v.boolean(), true),
  speedups: v.optional(
    v.array(v.object({ kind: v.picklist(['node', 'op', 'scope']), name: v.string(), factor: positiveSchema })),
    [],
  ),
  /** `auto` shows the critical path where there is room. */
  panel: v.optional(v.picklist(['auto', 'none', 'path', 'chain', 'ranking', 'totals']), 'auto'),
  /** The point of the picture at the centre of the screen. */
  camera: v.optional(v.nullable(v.object({ x: finiteSchema, y: finiteSchema, scale: positiveSchema })), null),
});

export type GraphViewState = ReturnType<typeof useGraphView.getState>;

export const NO_FILTERS = {
  ops: [],
  devices: [],
  minTimeNs: 0,
  focus: null,
  keep: null,
} satisfies Partial<GraphViewState>;

/** Shows another graph of the profile afresh: names of scopes and ops mean nothing there. */
export function showGraph(graph: string, callers: string[] = []): void {
  useGraphView.setState({
    ...NO_FILTERS,
    graph,
    callers,
    allOpen: false,
    opened: [],
    closed: [],
    speedups: [],
    camera: null,
  });
}

export function setGroupsOpen(keys: string[], open: boolean): void {
  const { opened, closed } = useGraphView.getState();
  const listed = (list: string[], include: boolean): string[] => [
    ...list.filter((key) => !keys.includes(key)),
    ...(include ? keys : []),
  ];
  useGraphView.setState({ opened: listed(opened, open), closed: listed(closed, !open) });
}

/** Shows the function that a node of `caller` calls, and remembers the way back. */
export function openCall(caller: string, callee: string): void {
  const { graph, callers } = useGraphView.getState();
  // A selection outside the function would lead the view back out of it.
  select(null);
  showGraph(callee, graph === caller ? [...callers, caller] : [caller]);
}

/** Colouring by a time also works out the critical path from that time. */
export function chooseMetric(metric: string): void {
  useGraphView.setState(metric === 'measured' || metric === 'cost' ? { metric, weights: metric } : { metric });
}

/** Replaces any earlier speedup of the same thing. */
export function addSpeedup(speedup: GraphViewState['speedups'][number]): void {
  const others = useGraphView
    .getState()
    .speedups.filter(({ kind, name }) => kind !== speedup.kind || name !== speedup.name);
  useGraphView.setState({ speedups: [...others, speedup], panel: 'path' });
}

export function setAllOpen(allOpen: boolean): void {
  useGraphView.setState({ allOpen, opened: [], closed: [], flat: false });
}
