import { memoizeLatest } from '../model/memo.ts';
import { searchMatcher } from '../model/search.ts';
import type { StringId } from '../model/strings.ts';
import type { Trace } from '../model/trace.ts';

const MATCH = 1;
const MISS = 2;

/** By label, 1 where its name, op type or node matches the search; `null` for an empty search. */
export const matchingLabels = memoizeLatest((trace: Trace, search: string): Uint8Array | null => {
  const matches = searchMatcher(search);
  if (!matches) return null;
  const { labels, strings } = trace;
  const verdicts = new Uint8Array(strings.size);
  const test = (id: StringId): boolean => (verdicts[id] ||= matches(strings.get(id)) ? MATCH : MISS) === MATCH;
  const matching = new Uint8Array(labels.count);
  for (let label = 0; label < labels.count; label++) {
    if (test(labels.op[label]) || test(labels.node[label]) || test(labels.name[label])) matching[label] = 1;
  }
  return matching;
});
