import { Column } from '../model/columns.ts';
import type { BuiltTrace } from '../model/trace-builder.ts';
import type { EventLinks, LinkKind } from '../model/trace-details.ts';

/** Beyond this distance from the origin, a double no longer holds every nanosecond. */
export const EXACT_RANGE_NS = 2 ** 52;

/** For a second pass, which meets records in push order: each one's event, or -1 if it was left out. */
export function eventsInPushOrder({ trace, pushOrder }: BuiltTrace): Int32Array {
  const events = new Int32Array(trace.recordCount).fill(-1);
  for (let event = 0; event < pushOrder.length; event++) events[pushOrder[event]] = event;
  return events;
}

export class LinkList {
  private readonly from = new Column(Uint32Array);
  private readonly to = new Column(Uint32Array);
  private readonly kind = new Column(Uint8Array);

  add(from: number, to: number, kind: LinkKind): void {
    this.from.push(from);
    this.to.push(to);
    this.kind.push(kind);
  }

  finish(): EventLinks {
    return { from: this.from.finish(), to: this.to.finish(), kind: this.kind.finish() };
  }
}
