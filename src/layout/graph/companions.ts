import { groupItems, type Groups } from '../../model/columns.ts';
import type { Blocks } from './blocks.ts';

/**
 * For each box, a block of its own layer that it is about to meet; else -1. A sweep has nothing behind it to place
 * a source by, such as a variable, and puts it beside its companion.
 */
export function findCompanions(blocks: Blocks, entering: Groups, downward: boolean): Int32Array {
  const { count, nodeCount, layerCount, hops, top, bottom } = blocks;
  const [near, far] = downward ? [hops.upper, hops.lower] : [hops.lower, hops.upper];
  // Each block's heaviest hop ahead, and its heaviest from behind.
  const [ahead, behind] = [0, 1].map(() => new Int32Array(count).fill(-1));
  const outweighs = (hop: number, other: number): boolean => other < 0 || hops.weight[hop] > hops.weight[other];
  for (let hop = 0; hop < hops.count; hop++) {
    if (far[hop] < nodeCount && outweighs(hop, ahead[near[hop]])) ahead[near[hop]] = hop;
    if (outweighs(hop, behind[far[hop]])) behind[far[hop]] = hop;
  }

  const companion = new Int32Array(count).fill(-1);
  for (let step = layerCount - 1; step >= 0; step--) {
    const layer = downward ? step : layerCount - 1 - step;
    const isHere = (block: number): boolean => block >= 0 && top[block] <= layer && layer <= bottom[block];
    const before = (block: number): number => (block < 0 || behind[block] < 0 ? -1 : near[behind[block]]);
    for (const block of groupItems(entering, layer)) {
      if (block >= nodeCount || ahead[block] < 0) continue;
      const next = far[ahead[block]];
      const candidates = [before(next), companion[next], before(companion[next])];
      companion[block] = candidates.find((other) => other !== block && isHere(other)) ?? -1;
    }
  }
  return companion;
}
