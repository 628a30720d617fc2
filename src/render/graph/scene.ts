import type { Paint } from '../../engine/graph/paint.ts';
import { rectOf, type Rect } from '../../layout/graph/geometry.ts';
import type { Outline } from '../../layout/graph/outline.ts';
import type { Picture } from '../../layout/graph/picture.ts';
import { itemsIn, pickStandIns } from '../../layout/graph/rect-index.ts';
import { memoize } from '../../model/memo.ts';
import { changeColour, costColour, opColour, seriesColour, textOn } from '../colours.ts';
import type { Theme } from '../theme.ts';

/** All that is needed to draw a graph. */
export interface Scene {
  outline: Outline;
  picture: Picture;
  paint: Paint;
  theme: Theme;
}

export interface BoxColours {
  fill: string;
  text: string;
}

const RAMP_STEPS = 48;

/** The colour at a share of the scale's top. The root spreads out the many cheap ops. */
export function rampColour(share: number, paint: Paint, theme: Theme): string {
  const stretched = Math.sign(share) * Math.sqrt(Math.abs(share));
  return paint.colouredBy?.kind === 'change' ? changeColour(stretched, theme) : costColour(stretched, theme);
}

export function categoryColour(category: number, paint: Paint, theme: Theme): string {
  const name = paint.categories[category];
  return paint.colouredBy?.kind === 'op' ? opColour(name, theme) : seriesColour(paint.allDevices.indexOf(name), theme);
}

export const boxColours = memoize(({ paint, theme }: Scene): ((box: number) => BoxColours) => {
  const kind = paint.colouredBy?.kind;
  const byName = kind === undefined || kind === 'op' || kind === 'device';
  const known = new Map<number, BoxColours>();
  return (box) => {
    const share = paint.values[box] / (paint.scaleTop || 1);
    const step = byName ? paint.category[box] : Math.sign(share) * Math.round(Math.sqrt(Math.abs(share)) * RAMP_STEPS);
    let colours = known.get(step);
    if (!colours) {
      const named = (): string => (step < 0 ? costColour(0, theme) : categoryColour(step, paint, theme));
      const fill = byName ? named() : rampColour(Math.sign(step) * (step / RAMP_STEPS) ** 2, paint, theme);
      known.set(step, (colours = { fill, text: textOn(fill) }));
    }
    return colours;
  };
});

/** For a box too small to have a border, which the palest fills need. */
export function farColour(scene: Scene, box: number): string {
  const { paint, theme } = scene;
  if (paint.matches) return paint.matches[box] ? theme.accent : theme.border;
  const isPale =
    paint.categories.length > 0 ? paint.category[box] < 0 : Math.abs(paint.values[box]) <= paint.scaleTop / 16;
  return isPale ? theme.borderStrong : boxColours(scene)(box).fill;
}

/** What is drawn for a cluster too dense to show: its match, else its costliest box; its critical link, else its thickest. */
const standInsOf = memoize(({ outline, picture, paint }: Scene) => {
  const ofBox = (box: number): number => (paint.matches?.[box] ? Infinity : Math.abs(paint.values[box]));
  const ofLink = (link: number): number => (paint.linkOnPath[link] ? Infinity : outline.links.bytes[link]);
  return {
    closedBoxes: pickStandIns(picture.closedBoxes, ofBox),
    openBoxes: pickStandIns(picture.openBoxes, (box) => picture.boxes.height[box]),
    bends: pickStandIns(picture.bends, (bend) => ofLink(bend >> 1)),
    runs: pickStandIns(picture.runs, ofLink),
  };
});

export type Layer = keyof ReturnType<typeof standInsOf>;

export function visible(scene: Scene, layer: Layer, view: Rect, budget: number): number[] {
  const index = scene.picture[layer];
  return itemsIn(index, view, budget, index.items.length > budget ? standInsOf(scene)[layer] : []);
}

/** The innermost box at a point, or -1. */
export function boxAt({ picture }: Scene, x: number, y: number): number {
  const point = { x, y, width: 0, height: 0 };
  return itemsIn(picture.closedBoxes, point)[0] ?? Math.max(-1, ...itemsIn(picture.openBoxes, point));
}

/** The links along which a closed box gives or takes. */
export function linksOfBox({ connections }: Outline, box: number): Set<number> {
  const links = new Set<number>();
  const { start, items } = connections.links;
  for (let connection = 0; connection < connections.from.length; connection++) {
    if (connections.from[connection] !== box && connections.to[connection] !== box) continue;
    for (let at = start[connection]; at < start[connection + 1]; at++) links.add(items[at]);
  }
  return links;
}

/** The nearest box in a direction, favouring those straight ahead; an open box is met at its title. Else -1. */
export function boxBeside({ picture, outline }: Scene, from: number, towardsX: number, towardsY: number): number {
  const spotOf = (box: number): [number, number] => {
    const { x, y, width } = rectOf(picture.boxes, box);
    return [x + width / 2, y];
  };
  const [fromX, fromY] = spotOf(from);
  let nearest = -1;
  let least = Infinity;
  for (let box = 1; box < outline.boxes.count; box++) {
    const [x, y] = spotOf(box);
    const ahead = (x - fromX) * towardsX + (y - fromY) * towardsY;
    // Sideways steps keep to the row; steps down and up never skip one.
    const distance = towardsX === 0 ? ahead + 0.2 * Math.abs(x - fromX) : ahead + 8 * Math.abs(y - fromY);
    if (ahead > 1 && distance < least) [nearest, least] = [box, distance];
  }
  return nearest;
}
