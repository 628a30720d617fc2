import type { ReactNode } from 'react';
import { usePainted } from '../../store/use-query.ts';
import type { CaptureKind } from './capture.ts';
import { CaptureHelp } from './CaptureHelp.tsx';
import styles from './content.module.css';

interface EmptyStateProps {
  title: string;
  /** Why the file cannot fill the view. */
  children: ReactNode;
  /** The Python that records what is missing. */
  capture?: CaptureKind[];
  actions?: ReactNode;
}

/** Stands in for a view that the file cannot fill, and counts as that view's paint. */
export function EmptyState({ title, children, capture, actions }: EmptyStateProps): ReactNode {
  usePainted(true);
  return (
    <div className={styles.empty}>
      <div>
        <h2>{title}</h2>
        <div className={styles.reason}>{children}</div>
        {actions && <div className={styles.actions}>{actions}</div>}
        {capture && <CaptureHelp kinds={capture} />}
      </div>
    </div>
  );
}
