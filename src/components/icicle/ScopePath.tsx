import { Fragment, type ReactNode } from 'react';
import { Button } from '../ui/Button.tsx';
import styles from './icicle.module.css';

/** Where the icicle is zoomed to, with a way back to each level. */
export function ScopePath({ scope, onZoom }: { scope: string; onZoom: (scope: string) => void }): ReactNode {
  if (scope === '') return <span className={styles.path}>Click a scope to zoom in; the table follows.</span>;
  const parts = scope.split('/');
  return (
    <nav className={styles.path} aria-label="Scope">
      <Button variant="link" onClick={() => onZoom('')}>
        All scopes
      </Button>
      {parts.map((part, depth) => (
        <Fragment key={depth}>
          {' / '}
          {depth + 1 < parts.length ? (
            <Button variant="link" onClick={() => onZoom(parts.slice(0, depth + 1).join('/'))}>
              {part}
            </Button>
          ) : (
            <strong>{part}</strong>
          )}
        </Fragment>
      ))}
    </nav>
  );
}
