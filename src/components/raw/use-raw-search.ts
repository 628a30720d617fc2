import { useEffect, useState } from 'react';
import { useFocus } from '../../store/focus.ts';
import { useSearchCursor } from '../../store/search-cursor.ts';
import { useQuery } from '../../store/use-query.ts';
import { revealRow, useRaw } from '../../store/views/raw.ts';

/** Joins the page's search box, and shows each match as it is reached. Returns whether a search is under way. */
export function useRawSearch(): boolean {
  const search = useFocus((focus) => focus.search);
  const [round, setRound] = useState(0);
  const answer = useQuery('rawSearch', search.trim() === '' ? undefined : { search, round }).data;
  if (answer && !answer.isFinished && answer.round === round) setRound(round + 1);
  const result = answer?.search === search ? answer : undefined;
  const count = result?.count ?? 0;

  // A link, or a return to this view, keeps its place. A new search starts at its first match.
  const [cursor, setCursor] = useState<{ search: string; position: number | null }>(() => ({
    search,
    position: useRaw.getState().current === '0' ? 0 : null,
  }));
  if (cursor.search !== search) setCursor({ search, position: 0 });
  const position = count > 0 ? cursor.position : null;
  const match = useQuery('rawMatch', position === null ? undefined : { search, position });
  const matchId = match.pending ? null : match.data;
  useEffect(() => {
    if (matchId) revealRow(matchId);
  }, [matchId, cursor]);

  const step = (direction: 1 | -1): void => {
    const from = position ?? (direction > 0 ? -1 : 0);
    if (count > 0) setCursor({ search, position: (from + direction + count) % count });
  };
  useSearchCursor({ count: result && (result.isFinished || count > 0) ? count : null, position, step });
  return result?.isFinished === false;
}
