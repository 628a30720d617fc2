// Lays out the flat ResNet-50 cost graph with our layout and with dagre, and prints a Markdown table.
// Usage: npx tsx bench/layout.ts [--quick]. dagre takes most of a minute; --quick uses a small graph.
import dagre from '@dagrejs/dagre';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openFiles } from '../src/formats/open.ts';
import { Flow } from '../src/layout/graph/geometry.ts';
import { buildOutline, type Outline } from '../src/layout/graph/outline.ts';
import { layoutPicture } from '../src/layout/graph/picture.ts';
import { subgraph } from '../src/layout/graph/subgraph.ts';
import { buildTree } from '../src/layout/graph/tree.ts';
import { memorySource } from '../src/model/source.ts';
import { formatCount, formatDuration, formatNumber } from '../src/model/units.ts';
import { countCrossings, polylinesOf, type Polyline } from './crossings.ts';
import { ROOT } from './setting.ts';

interface Result {
  timeMs: number;
  crossings: number;
}

/** Constants and variables stay in; `_SOURCE`, `_SINK` and the other hubs are set aside. */
async function flatOutline(name: string): Promise<Outline> {
  const source = memorySource(readFileSync(join(ROOT, 'public/examples', name)));
  const { profiles } = await openFiles([{ name, source }]);
  const graph = await (await profiles[0].recordings[0].load()).graphs[0].load();
  const shown = subgraph(graph, { passes: null, bridge: false, broughtBack: ['constants', 'variables'], keep: -1 });
  return buildOutline(buildTree(shown, true), () => false);
}

function withOurs({ boxes, links }: Outline): Result {
  const startMs = performance.now();
  const { routes } = layoutPicture(boxes, links);
  const timeMs = performance.now() - startMs;
  return { timeMs, crossings: countCrossings(polylinesOf(links, routes)) };
}

function withDagre({ boxes, links }: Outline): Result {
  const graph = new dagre.graphlib.Graph().setGraph({}).setDefaultEdgeLabel(() => ({}));
  for (let box = 1; box < boxes.count; box++)
    graph.setNode(String(box), { width: boxes.width[box], height: boxes.height[box] });
  links.a.forEach((a, link) => {
    const [from, to] = links.flow[link] === Flow.ToA ? [links.b[link], a] : [a, links.b[link]];
    graph.setEdge(String(from), String(to));
  });
  const startMs = performance.now();
  dagre.layout(graph);
  const timeMs = performance.now() - startMs;
  const polylines = graph.edges().map((edge): Polyline => {
    const points: Polyline['points'] = graph.edge(edge).points;
    return { ends: [Number(edge.v), Number(edge.w)], points: points.toSorted((a, b) => a.y - b.y) };
  });
  return { timeMs, crossings: countCrossings(polylines) };
}

const file = `${process.argv.includes('--quick') ? 'towers_4cpu' : 'resnet50'}.run_metadata.pb`;
const outline = await flatOutline(file);
const ours = withOurs(outline);
const theirs = withDagre(outline);
const row = (name: string, { timeMs, crossings }: Result): string =>
  `| ${name} | ${formatDuration(timeMs * 1e6)} | ${formatCount(crossings)} |`;
console.log(`The cost graph of ${file}, flat, with hubs set aside: ${formatCount(outline.boxes.count - 1)} nodes and ${formatCount(outline.links.count)} edges.
One cold run each. Crossings are counted on the routed lines, by one routine for both.

| Layout | Time | Crossings |
| --- | ---: | ---: |
${row('Stepscope', ours)}
${row(`dagre ${dagre.version}`, theirs)}
| Ratio | ${formatNumber(theirs.timeMs / ours.timeMs)}× faster | ${formatNumber(ours.crossings / theirs.crossings)}× |`);
