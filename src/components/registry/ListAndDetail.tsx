import type { ReactNode } from 'react';
import { Split } from '../ui/Split.tsx';
import { useNarrow } from '../ui/use-narrow.ts';
import styles from './registry.module.css';

export function ListAndDetail(props: { list: ReactNode; footer: string; detail: ReactNode }): ReactNode {
  const direction = useNarrow() ? 'vertical' : 'horizontal';
  return (
    <div className={styles.fill}>
      <Split
        key={direction}
        direction={direction}
        secondSize="58%"
        first={
          <div className={styles.list}>
            {props.list}
            <p role="status">{props.footer}</p>
          </div>
        }
        second={<div className={styles.detail}>{props.detail}</div>}
      />
    </div>
  );
}
