import type { ReactNode } from 'react';
import styles from './flow.module.css';

export const TRACK_CSS_PX = 14;

interface RailProps {
  entering: number[];
  /** Without it the lines only pass through. */
  dot?: { track: number; exit: number | null; kind: 'sync' | 'async' | 'consumer'; stacked?: boolean };
}

/** One row's piece of the lines that join each node to the node that it feeds. */
export function Rail({ entering, dot }: RailProps): ReactNode {
  const at = (track: number): { left: number } => ({ left: track * TRACK_CSS_PX });
  return (
    <span className={styles.rail} aria-hidden>
      {entering.map((track) => (
        <i key={track} className={track === dot?.track ? styles.above : styles.through} style={at(track)} />
      ))}
      {dot && dot.exit !== null && (
        <i
          className={dot.exit === dot.track ? styles.below : dot.exit < dot.track ? styles.joinLeft : styles.joinRight}
          style={{ ...at(Math.min(dot.exit, dot.track)), width: Math.abs(dot.exit - dot.track) * TRACK_CSS_PX + 2 }}
        />
      )}
      {dot && <b className={styles.dot} data-kind={dot.kind} data-stacked={dot.stacked} style={at(dot.track)} />}
    </span>
  );
}
