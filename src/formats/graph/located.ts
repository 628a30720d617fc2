import { InputError } from '../../model/errors.ts';
import { LIMITS } from '../../model/limits.ts';
import type { ByteSource, Span } from '../../model/source.ts';
import { formatCount } from '../../model/units.ts';

/** A message that is still in its source. */
export interface Located {
  source: ByteSource;
  span: Span;
}

export function checkNodeLimit(nodeCount: number): void {
  if (nodeCount <= LIMITS.nodes) return;
  throw new InputError(
    `It has a graph of more than ${formatCount(LIMITS.nodes)} nodes, which is the limit. Export a part of the model.`,
  );
}
