import type { ReactNode } from 'react';
import type { Selection } from '../../model/selection.ts';
import { select } from '../../store/focus.ts';
import { Button } from './Button.tsx';
import styles from './content.module.css';
import { PathText } from './content.tsx';

/** An op's name, on one line, that selects the op. */
export function NodeLink({ selection, label = selection.node }: { selection: Selection; label?: string }): ReactNode {
  return (
    <Button variant="link" className={styles.nodeLink} onClick={() => select(selection)}>
      <PathText>{label}</PathText>
    </Button>
  );
}
