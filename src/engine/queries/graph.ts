import type { Comparison } from '../../analysis/compare/sides.ts';
import type { Speedup } from '../../analysis/graph/what-if.ts';
import { findNode, selectionOfNode } from '../../analysis/locate.ts';
import { dotText } from '../../export/dot.ts';
import { keysAbove } from '../../layout/graph/tree.ts';
import { InputError } from '../../model/errors.ts';
import type { Run } from '../../model/profile.ts';
import type { Selection } from '../../model/selection.ts';
import { comparisonOf, type Sides } from '../comparison.ts';
import type { QueryContext } from '../context.ts';
import { graphInfo } from '../graph/info.ts';
import { chainList, pathList, ranking, speedupTargets, type ListPage } from '../graph/lists.ts';
import { CHANGE_METRIC } from '../graph/metrics.ts';
import { locateNode, nodeFacts } from '../graph/node.ts';
import { matchingNodes, paintOf, type PaintRequest } from '../graph/paint.ts';
import { outlineOf, runGraph, treeOf, WHOLE_GRAPH, type GraphShape, type Timing } from '../graph/shape.ts';
import { formatFigure } from '../graph/figures.ts';

interface OfGraph {
  /** `null` for the run's first. */
  graph: string | null;
}

interface Compared {
  metric: string | null;
  sides: Sides | null;
}

/** `null` unless the graph is coloured by change, and the sides can be compared. */
async function comparisonFor({ metric, sides }: Compared, context: QueryContext): Promise<Comparison | null> {
  if (metric !== CHANGE_METRIC || !sides) return null;
  return comparisonOf(context, sides).catch((error: unknown) => {
    if (error instanceof InputError) return null;
    throw error;
  });
}

/** Answers that count in boxes carry `shapeKey`, since they hold only for the outline of that shape. */
export const graphQueries = {
  graphInfo: async (run: Run, { graph }: OfGraph) =>
    run.graphs.length === 0 ? null : graphInfo(await runGraph(run, graph)),

  graphOutline: async (run: Run, shape: GraphShape) => {
    const subject = await runGraph(run, shape.graph);
    const { boxes, links, connections } = outlineOf(subject, shape);
    const { shownCount } = treeOf(subject, shape).shown;
    return { shapeKey: JSON.stringify(shape), shape, shownCount, outline: { boxes, links, connections } };
  },

  graphPaint: async (run: Run, params: PaintRequest & Compared, context: QueryContext) => ({
    shapeKey: JSON.stringify(params.shape),
    paint: paintOf(await runGraph(run, params.shape.graph), params, await comparisonFor(params, context)),
  }),

  /** The closed box that is, or holds, the selected node; else -1. */
  graphBoxOf: async (run: Run, { shape, selection }: { shape: GraphShape; selection: Selection }) => {
    const subject = await runGraph(run, shape.graph);
    const node = findNode(subject.graph, selection);
    return {
      shapeKey: JSON.stringify(shape),
      selection,
      box: node < 0 ? -1 : outlineOf(subject, shape).boxOfNode[node],
    };
  },

  graphSelectionOf: async (run: Run, { graph, node }: OfGraph & { node: number }) => {
    const subject = await runGraph(run, graph);
    return selectionOfNode(subject.graph, subject.entry.key, node);
  },

  /** What must change for a node to be in sight: another graph, or else open groups, and keeping it if it is hidden. */
  graphWayTo: async (run: Run, { shape, selection }: { shape: GraphShape; selection: Selection }) => {
    const shown = await runGraph(run, shape.graph);
    const found = await locateNode(run, shape.graph, selection);
    if (!found) return null;
    if (found.subject !== shown) return { otherGraph: found.subject.entry.key, hidden: false, keys: [] };
    const hidden = treeOf(shown, shape).parent[found.node] < 0;
    const isInSight = !hidden && outlineOf(shown, shape).boxes.node.includes(found.node);
    const tree = treeOf(shown, hidden ? { ...shape, keep: selection } : shape);
    return { otherGraph: null, hidden, keys: isInSight ? [] : keysAbove(tree, found.node) };
  },

  graphSearch: async (run: Run, { graph, search, position }: OfGraph & { search: string; position: number }) => {
    const subject = await runGraph(run, graph);
    const nodes = matchingNodes(subject.graph, search);
    const selection =
      nodes && position < nodes.length ? selectionOfNode(subject.graph, subject.entry.key, nodes[position]) : null;
    return { count: nodes?.length ?? null, selection };
  },

  graphPath: async (run: Run, { graph, timing, page }: OfGraph & { timing: Timing; page: ListPage }) =>
    pathList(await runGraph(run, graph), timing, page),

  graphRanking: async (
    run: Run,
    params: OfGraph & Compared & { timing: Timing; page: ListPage },
    context: QueryContext,
  ) =>
    ranking(
      await runGraph(run, params.graph),
      params.metric,
      params.timing,
      params.page,
      await comparisonFor(params, context),
    ),

  graphSpeedupTargets: async (run: Run, { graph, timing, kind }: OfGraph & { timing: Timing; kind: Speedup['kind'] }) =>
    speedupTargets(await runGraph(run, graph), timing, kind),

  graphChain: chainList,

  graphNode: async (
    run: Run,
    { graph, selection, timing, inPassing }: OfGraph & { selection: Selection; timing: Timing; inPassing?: boolean },
  ) => {
    const found = await locateNode(run, graph, selection, inPassing);
    return found && nodeFacts(found.subject, found.node, timing);
  },

  /** Graphviz source of a picture; `null` gives every node of the run's first graph. */
  graphDot: async (run: Run, params: (PaintRequest & Compared) | null, context: QueryContext) => {
    const request = params ?? {
      shape: WHOLE_GRAPH,
      metric: null,
      timing: WHOLE_GRAPH.timing,
      search: '',
      sides: null,
    };
    const subject = await runGraph(run, request.shape.graph);
    const paint = paintOf(subject, request, await comparisonFor(request, context));
    return dotText(outlineOf(subject, request.shape), {
      title: subject.entry.title,
      figureOf: (box) => formatFigure(paint.figure, paint.values[box]),
      onPath: paint.onPath,
      connectionOnPath: paint.connectionOnPath,
    });
  },
};
