import { useEffect, useRef, useState } from 'react';
import type { Target } from '../../engine/context.ts';
import type { Selection } from '../../model/selection.ts';
import { ask } from '../../store/engine.ts';
import { select, useFocus } from '../../store/focus.ts';
import { attempt } from '../../store/notices.ts';
import { useSearchCursor } from '../../store/search-cursor.ts';
import { useSession } from '../../store/session.ts';
import { useQuery, useTarget } from '../../store/use-query.ts';
import { setGroupsOpen, showGraph, useGraphView } from '../../store/views/graph.ts';
import { shapeOf } from './use-scene.ts';

/** Opens whatever hides a node: another graph, closed groups, a filter. */
export async function openWayTo(target: Target, selection: Selection): Promise<void> {
  const way = await ask('graphWayTo', target, { shape: shapeOf(useGraphView.getState()), selection });
  if (!way || useFocus.getState().selection !== selection) return;
  if (way.otherGraph !== null) {
    showGraph(way.otherGraph);
    return openWayTo(target, selection);
  }
  if (way.hidden) useGraphView.setState({ keep: selection });
  setGroupsOpen(way.keys, true);
}

/** Each new selection is opened up to once. The user may then close its scope again. */
export function useRevealSelection(): void {
  const target = useTarget();
  const selection = useFocus((focus) => focus.selection);
  useEffect(() => {
    if (selection) attempt('Could not show the selected node', () => openWayTo(target, selection));
  }, [target, selection]);
}

/** Enter in the search box selects the next match. When docked, the timeline has the search box. */
export function useGraphSearch(): void {
  const target = useTarget();
  const isMainView = useSession((session) => session.view === 'graph');
  const graph = useGraphView((state) => state.graph);
  const search = useFocus((focus) => focus.search);
  const subject = JSON.stringify([graph, search]);
  const [cursor, setCursor] = useState({ subject, position: -1 });
  const latest = useRef(cursor);
  const { data } = useQuery('graphSearch', search ? { graph, search, position: 0 } : undefined);
  const step = (direction: 1 | -1): void =>
    attempt('Could not search the graph', async () => {
      const { count } = await ask('graphSearch', target, { graph, search, position: 0 });
      if (!count) return;
      const from = latest.current.subject === subject ? latest.current.position : -1;
      const position = from < 0 && direction < 0 ? count - 1 : (from + direction + count) % count;
      setCursor((latest.current = { subject, position }));
      select((await ask('graphSearch', target, { graph, search, position })).selection);
    });
  const position = cursor.subject === subject && cursor.position >= 0 ? cursor.position : null;
  useSearchCursor({ count: data?.count ?? null, position, step }, isMainView);
}
