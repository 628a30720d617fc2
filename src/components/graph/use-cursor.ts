import { useState } from 'react';
import type { Selection } from '../../model/selection.ts';
import { identityOf } from '../../render/graph/transition.ts';
import { ask } from '../../store/engine.ts';
import { select, useFocus } from '../../store/focus.ts';
import { attempt } from '../../store/notices.ts';
import { useQuery, useTarget } from '../../store/use-query.ts';
import type { ShownScene } from './use-scene.ts';

export interface Cursor {
  /** The closed box that is, or holds, the page's selection; else -1. */
  selectedBox: number;
  /** The box that is ringed and that keys act on: the one last picked here, until the selection changes elsewhere. */
  cursor: number;
  /** Picking an op selects it, and picking -1 selects nothing. A group cannot be the page's selection. */
  pick: (box: number) => void;
}

export function useCursor({ outline: { boxes }, shape, shapeKey }: ShownScene): Cursor {
  const target = useTarget();
  const selection = useFocus((focus) => focus.selection);
  const { data: found } = useQuery('graphBoxOf', selection ? { shape, selection } : undefined);
  const isCurrent = found?.shapeKey === shapeKey && JSON.stringify(found.selection) === JSON.stringify(selection);
  const selectedBox = isCurrent ? found.box : -1;

  const [picked, setPicked] = useState<{ graph: string | null; identity: string | number; over: Selection | null }>();
  const stands = picked?.over === selection && picked.graph === shape.graph;
  const pickedBox = stands ? boxes.node.findIndex((_, box) => identityOf(boxes, box) === picked.identity) : -1;
  const pick = (box: number): void => {
    setPicked(box < 0 ? undefined : { graph: shape.graph, identity: identityOf(boxes, box), over: selection });
    if (box < 0) return select(null);
    if (boxes.node[box] < 0) return;
    attempt('Could not select the node', async () => {
      const next = await ask('graphSelectionOf', target, { graph: shape.graph, node: boxes.node[box] });
      // Keys may have moved the cursor on meanwhile.
      setPicked((latest) => latest && { ...latest, over: next });
      select(next);
    });
  };
  return { selectedBox, cursor: pickedBox < 0 ? selectedBox : pickedBox, pick };
}
