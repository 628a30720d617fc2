import type { ReactNode } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import styles from './split.module.css';

interface SplitProps {
  direction: 'horizontal' | 'vertical';
  /** The second pane's first size: "360px" or "40%". */
  secondSize: string;
  first: ReactNode;
  /** Without it the first pane has all the room, and stays mounted. */
  second: ReactNode;
}

/** Two panes with a handle between them. It fills its parent. */
export function Split({ direction, secondSize, first, second }: SplitProps): ReactNode {
  return (
    <Group orientation={direction} className={styles.split}>
      <Panel minSize="15%" className={styles.pane}>
        {first}
      </Panel>
      {second && (
        <>
          <Separator className={styles.handle} aria-label="Resize" />
          <Panel defaultSize={secondSize} minSize="80px" className={styles.pane}>
            {second}
          </Panel>
        </>
      )}
    </Group>
  );
}
