const BLOCK_BITS = 3;
const BLOCK = 1 << BLOCK_BITS;

/** Finds the longest of any run of events in logarithmic time. */
export class ZoomIndex {
  /** Level 0 is the events themselves. Each further level holds the longest of every block of the one before. */
  private readonly levels: Uint32Array[];
  private readonly durationNs: Float64Array;

  constructor(events: Uint32Array, durationNs: Float64Array) {
    this.durationNs = durationNs;
    this.levels = [events];
    for (let below = events; below.length >= BLOCK;) {
      const level = new Uint32Array(below.length >> BLOCK_BITS);
      for (let block = 0; block < level.length; block++) {
        const first = block << BLOCK_BITS;
        level[block] = this.scan(below, first + 1, first + BLOCK, below[first]);
      }
      this.levels.push(level);
      below = level;
    }
  }

  /** The longest event at the positions `from` up to `end`, of which there is at least one. */
  longest(from: number, end: number): number {
    let longest = this.levels[0][from];
    for (let depth = 0; ; depth++) {
      const level = this.levels[depth];
      const firstBlock = (from + BLOCK - 1) >> BLOCK_BITS;
      const endBlock = end >> BLOCK_BITS;
      if (firstBlock >= endBlock) return this.scan(level, from, end, longest);
      longest = this.scan(level, from, firstBlock << BLOCK_BITS, longest);
      longest = this.scan(level, endBlock << BLOCK_BITS, end, longest);
      from = firstBlock;
      end = endBlock;
    }
  }

  private scan(level: Uint32Array, from: number, end: number, longest: number): number {
    const { durationNs } = this;
    let longestNs = durationNs[longest];
    for (let index = from; index < end; index++) {
      if (durationNs[level[index]] <= longestNs) continue;
      longest = level[index];
      longestNs = durationNs[longest];
    }
    return longest;
  }
}
