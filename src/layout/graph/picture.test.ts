import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { countCrossings, polylinesOf } from '../../../bench/crossings.ts';
import { examplePath } from '../../../test/files.ts';
import { buildGraph } from '../../../test/graphs.ts';
import { runOf } from '../../../test/open.ts';
import { outlineOf } from '../../../test/outlines.ts';
import { Flow, rectOf, Route } from './geometry.ts';
import { OrderedList } from './ordered-list.ts';
import { layoutPicture } from './picture.ts';
import { buildRectIndex, itemsIn, pickStandIns } from './rect-index.ts';

const EPSILON = 1e-6;
const overlap = (a, b) =>
  a.x + EPSILON < b.x + b.width &&
  b.x + EPSILON < a.x + a.width &&
  a.y + EPSILON < b.y + b.height &&
  b.y + EPSILON < a.y + a.height;
const between = (x1, y1, x2, y2) => ({ x: Math.min(x1, x2), y: y1, width: Math.abs(x2 - x1), height: y2 - y1 });

/** Every way in which a picture breaks the layout's promises. */
function faultsOf({ boxes, links }) {
  const picture = layoutPicture(boxes, links);
  const rects = Array.from({ length: boxes.count }, (_, box) => rectOf(picture.boxes, box));
  const siblings = rects.map(() => [] as number[]);
  const faults: string[] = [];
  if (!picture.routes.every(Number.isFinite)) faults.push('a route is not finite');
  for (let box = 1; box < boxes.count; box++) {
    const [own, outer] = [rects[box], rects[boxes.parent[box]]];
    const isInside =
      own.x >= outer.x &&
      own.y >= outer.y &&
      own.x + own.width <= outer.x + outer.width &&
      own.y + own.height <= outer.y + outer.height;
    if (!isInside) faults.push(`box ${box} leaves its parent`);
    for (const other of siblings[boxes.parent[box]])
      if (overlap(own, rects[other])) faults.push(`box ${box} overlaps ${other}`);
    siblings[boxes.parent[box]].push(box);
  }
  const routeOf = (link) => picture.routes.subarray(link * Route.Size, (link + 1) * Route.Size);
  for (let link = 0; link < links.count; link++) {
    const [startX, startY, leaveY, runX, runTopY, runBottomY, endX, endY] = routeOf(link);
    const pieces = [
      between(startX, startY, startX, leaveY),
      between(startX, leaveY, runX, runTopY),
      between(runX, runTopY, runX, runBottomY),
      between(runX, runBottomY, endX, endY),
    ];
    if (pieces.some(({ height }) => height < 0)) faults.push(`link ${link} climbs`);
    for (const box of siblings[boxes.parent[links.a[link]]]) {
      if (pieces.some((piece) => overlap(piece, rects[box]))) faults.push(`link ${link} cuts box ${box}`);
    }
    const ends = [
      [startX, startY],
      [endX, endY],
    ];
    const [atA, atB] = picture.startsAtA[link] ? ends : ends.toReversed();
    const touches = ([x, y], box) =>
      x > rects[box].x &&
      x < rects[box].x + rects[box].width &&
      [rects[box].y, rects[box].y + rects[box].height].includes(y);
    if (!touches(atA, links.a[link]) || (links.b[link] >= 0 && !touches(atB, links.b[link])))
      faults.push(`link ${link} misses its box`);
    if (links.outer[link] < 0) continue;
    const outer = routeOf(links.outer[link]);
    const meets = [Route.StartX, Route.EndX].some(
      (x) => Math.hypot(outer[x] - atB[0], outer[x + 1] - atB[1]) < EPSILON,
    );
    if (!meets) faults.push(`link ${link} breaks at its scope's border`);
  }
  return faults;
}

const crossingsOf = ({ boxes, links }) => countCrossings(polylinesOf(links, layoutPicture(boxes, links).routes));

const resnet = async () => (await runOf(examplePath('resnet50.run_metadata.pb'))).graphs[0].load();

describe('layoutPicture', () => {
  it('overlaps no boxes, and routes unbroken links around them, in any graph', async () => {
    const scopes = ['', 'a/', 'a/b/', 'a/b/c/', 'd/', 'd/e/'];
    const node = fc.record({
      scope: fc.constantFrom(...scopes),
      inputs: fc.array(fc.tuple(fc.nat(), fc.boolean()), { maxLength: 3 }),
    });
    const nodes = fc.array(node, { minLength: 1, maxLength: 60, size: 'max' });
    await fc.assert(
      fc.asyncProperty(nodes, fc.subarray(['a', 'a/b', 'a/b/c', 'd', 'd/e']), fc.boolean(), async (all, open, flat) => {
        const nameOf = (index) => `${all[index % all.length].scope}n${index % all.length}`;
        const graph = await buildGraph(
          ...all.map(
            ({ inputs }, index) =>
              `${nameOf(index)} = Add(${inputs.map(([from, control]) => (control ? '^' : '') + nameOf(from)).join(', ')})`,
          ),
        );
        expect(faultsOf(outlineOf(graph, { open, flat }))).toEqual([]);
      }),
      { numRuns: 150 },
    );
  });

  it.each([{}, { open: true }, { flat: true }])('does so for ResNet-50 with %o', async (options) => {
    expect(faultsOf(outlineOf(await resnet(), options))).toEqual([]);
  });

  it('draws the stages of ResNet-50 in one column, in order', async () => {
    const { boxes, links } = outlineOf(await resnet());
    const placed = layoutPicture(boxes, links).boxes;
    const rects = ['stem', 'stage1', 'stage2', 'stage3', 'stage4', 'loss', 'gradients', 'train'].map((label) =>
      rectOf(placed, boxes.label.indexOf(label)),
    );
    expect(new Set(rects.map(({ x, width }) => Math.round(x + width / 2))).size).toBe(1);
    expect(rects).toEqual(rects.toSorted((a, b) => a.y - b.y));
  });

  it('crosses flat ResNet-50 less often than dagre 3.1.5, for which bench/layout.ts counts 6,455', async () => {
    expect(
      crossingsOf(outlineOf(await resnet(), { flat: true, broughtBack: ['constants', 'variables'] })),
    ).toBeLessThan(6455);
  });

  it('nests the edges from a forward pass to its gradient, and crosses only what must cross', async () => {
    const forward = Array.from({ length: 40 }, (_, at) => `f${at} = Mul(${at > 0 ? `f${at - 1}` : ''})`);
    const backward = forward.map((_, at) => `g${at} = Mul(${at < 39 ? `g${at + 1}, ` : ''}f${at})`);
    expect(crossingsOf(outlineOf(await buildGraph(...forward, ...backward), { flat: true }))).toBe(0);
    expect(crossingsOf(outlineOf(await buildGraph('a = A()', 'b = A()', 'c = A(a, b)', 'd = A(a, b)')))).toBe(1);
  });

  it('draws a loop from its Merge down, with the edge from NextIteration pointing up', async () => {
    const graph = await buildGraph(
      'next = NextIteration(body)',
      'body = Add(merge)',
      'merge = Merge(enter, next)',
      'enter = Enter()',
    );
    const { boxes, links } = outlineOf(graph);
    const { y } = layoutPicture(boxes, links).boxes;
    expect(boxes.label.slice(1).sort((a, b) => y[boxes.label.indexOf(a)] - y[boxes.label.indexOf(b)])).toEqual([
      'enter',
      'merge',
      'body',
      'next',
    ]);
  });

  it('gives the same picture every time', async () => {
    const [first, second] = [outlineOf(await resnet(), { open: true }), outlineOf(await resnet(), { open: true })];
    expect(layoutPicture(first.boxes, first.links).routes.join()).toBe(
      layoutPicture(second.boxes, second.links).routes.join(),
    );
  });

  it('lays out a chain of 200,000 nodes', { timeout: 60_000 }, () => {
    const count = 200_000;
    const filled = (Type, length, value) => new Type(length).fill(value);
    const boxes = {
      count: count + 1,
      parent: filled(Int32Array, count + 1, 0),
      isOpen: new Uint8Array(count + 1),
      width: filled(Float64Array, count + 1, 100),
      height: filled(Float64Array, count + 1, 30),
      flow: new Float64Array(count + 1),
    };
    [boxes.parent[0], boxes.isOpen[0]] = [-1, 1];
    const a = Int32Array.from({ length: count - 1 }, (_, link) => link + 1);
    const links = {
      count: a.length,
      a,
      b: a.map((box) => box + 1),
      outer: a.map(() => -1),
      flow: filled(Uint8Array, a.length, Flow.FromA),
      trunk: filled(Uint8Array, a.length, 1),
    };
    const { x, y } = layoutPicture(boxes, links).boxes;
    expect(a.every((box) => x[box + 1] === x[box] && y[box + 1] > y[box] + 30)).toBe(true);
  });
});

it('keeps an OrderedList equal to an array', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(49), fc.nat()), { size: 'large' }), (steps) => {
      const [list, array] = [new OrderedList(50), [] as number[]];
      for (const [item, place] of steps) {
        if (array.includes(item)) list.remove(array.splice(array.indexOf(item), 1)[0]);
        else {
          list.insert(item, place % (array.length + 1));
          array.splice(place % (array.length + 1), 0, item);
        }
      }
      expect(Array.from({ length: list.length + 2 }, (_, place) => list.at(place - 1))).toEqual([-1, ...array, -1]);
      expect(array.map((item) => list.placeOf(item))).toEqual([...array.keys()]);
    }),
  );
});

describe('itemsIn', () => {
  const column = buildRectIndex(
    Uint32Array.from({ length: 10_000 }, (_, item) => item),
    (item) => [0, 10 * item, 5, 10 * item + 5],
  );

  it('finds just what touches the view', () => {
    expect(itemsIn(column, { x: 2, y: 1006, width: 1, height: 25 })).toEqual([101, 102, 103]);
    expect(itemsIn(column, { x: 6, y: 0, width: 9, height: 1e6 })).toEqual([]);
  });

  it('keeps to its budget, and to the item that matters most', () => {
    const found = itemsIn(
      column,
      { x: 0, y: 0, width: 9, height: 1e6 },
      100,
      pickStandIns(column, (item) => Number(item === 7777)),
    );
    expect(found.length).toBeLessThanOrEqual(100);
    expect(found.length).toBeGreaterThanOrEqual(25);
    expect(found).toContain(7777);
  });
});
