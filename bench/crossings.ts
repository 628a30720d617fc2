import { Route, type LinkShapes } from '../src/layout/graph/geometry.ts';

/** An edge as a line through points, from its top end to its bottom end. */
export interface Polyline {
  ends: [number, number];
  points: { x: number; y: number }[];
}

/**
 * How often edges cross, by a sweep down the picture. Pairs that share a node are not counted, since how they fan out
 * from it is a matter of drawing.
 */
export function countCrossings(polylines: Polyline[]): number {
  const levels = [...new Set(polylines.flatMap(({ points }) => points.map(({ y }) => y)))].sort((a, b) => a - b);
  const waiting = polylines
    .map((line) => ({ ...line, x: line.points[0].x, next: 1 }))
    .sort((a, b) => b.points[0].y - a.points[0].y);
  let active: typeof waiting = [];
  let crossings = 0;
  for (const y of levels) {
    for (const line of active) {
      while (line.points[line.next].y < y) line.next++;
      const [from, to] = [line.points[line.next - 1], line.points[line.next]];
      line.x = from.x + ((to.x - from.x) * (y - from.y)) / (to.y - from.y);
    }
    // An insertion sort: each swap is a crossing.
    for (let index = 1; index < active.length; index++) {
      for (let at = index; at > 0 && active[at - 1].x > active[at].x + 1e-6; at--) {
        [active[at - 1], active[at]] = [active[at], active[at - 1]];
        if (!active[at].ends.some((node) => active[at - 1].ends.includes(node))) crossings++;
      }
    }
    active = active.filter(({ points }) => points.at(-1)!.y > y);
    while (waiting.at(-1)?.points[0].y === y) {
      const line = waiting.pop()!;
      active.splice(active.findLastIndex(({ x }) => x <= line.x) + 1, 0, line);
    }
  }
  return crossings;
}

const CORNERS = [
  [Route.StartX, Route.StartY],
  [Route.StartX, Route.LeaveY],
  [Route.RunX, Route.RunTopY],
  [Route.RunX, Route.RunBottomY],
  [Route.EndX, Route.EndY],
];

/** Our routes, with a straight line for each curve. */
export function polylinesOf(links: LinkShapes, routes: Float64Array): Polyline[] {
  return Array.from(links.a, (a, link) => ({
    ends: [a, links.b[link]],
    points: CORNERS.map(([x, y]) => ({ x: routes[link * Route.Size + x], y: routes[link * Route.Size + y] })),
  }));
}
