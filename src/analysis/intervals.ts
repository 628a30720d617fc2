import { Column } from '../model/columns.ts';
import type { TimeRange } from '../model/trace.ts';
import type { Intervals } from './busy.ts';
import { firstAbove } from './window.ts';

export function intervalsOf({ startNs, endNs }: TimeRange): Intervals {
  return { startNs: Float64Array.of(startNs), endNs: Float64Array.of(endNs) };
}

/** The parts of `whole` that `cover` covers, and the parts that it does not. */
export function splitIntervals(whole: Intervals, cover: Intervals): { inside: Intervals; outside: Intervals } {
  const inside = new IntervalList();
  const outside = new IntervalList();
  let next = firstAbove(cover.endNs, whole.startNs[0]);
  for (let index = 0; index < whole.startNs.length; index++) {
    let nowNs = whole.startNs[index];
    const endNs = whole.endNs[index];
    for (; next < cover.startNs.length && cover.startNs[next] < endNs; next++) {
      outside.add(nowNs, cover.startNs[next]);
      inside.add(Math.max(nowNs, cover.startNs[next]), Math.min(endNs, cover.endNs[next]));
      nowNs = Math.max(nowNs, cover.endNs[next]);
      if (cover.endNs[next] > endNs) break;
    }
    outside.add(nowNs, endNs);
  }
  return { inside: inside.finish(), outside: outside.finish() };
}

/** The total length of the intervals whose own length is accepted. */
export function lengthNs({ startNs, endNs }: Intervals, accept: (ns: number) => boolean = () => true): number {
  let sumNs = 0;
  for (let index = 0; index < startNs.length; index++) {
    if (accept(endNs[index] - startNs[index])) sumNs += endNs[index] - startNs[index];
  }
  return sumNs;
}

export function longestInterval(sets: Intervals[]): TimeRange {
  let longest = { startNs: 0, endNs: 0 };
  for (const { startNs, endNs } of sets) {
    for (let index = 0; index < startNs.length; index++) {
      if (endNs[index] - startNs[index] <= longest.endNs - longest.startNs) continue;
      longest = { startNs: startNs[index], endNs: endNs[index] };
    }
  }
  return longest;
}

class IntervalList {
  private readonly startNs = new Column(Float64Array);
  private readonly endNs = new Column(Float64Array);

  add(startNs: number, endNs: number): void {
    if (endNs <= startNs) return;
    this.startNs.push(startNs);
    this.endNs.push(endNs);
  }

  finish(): Intervals {
    return { startNs: this.startNs.finish(), endNs: this.endNs.finish() };
  }
}
