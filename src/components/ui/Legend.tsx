import type { ReactNode } from 'react';
import styles from './content.module.css';
import { Swatch } from './content.tsx';

/** The strip at the foot of a view that holds its legend. */
export function LegendBar({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.legendBar}>{children}</div>;
}

/** `mark` replaces the swatch, for lines and other shapes. */
export function Legend({ items }: { items: { label: string; colour?: string; mark?: ReactNode }[] }): ReactNode {
  return (
    <ul className={styles.legend} aria-label="Legend">
      {items.map(({ label, colour, mark }) => (
        <li key={label}>
          {mark ?? <Swatch colour={colour ?? 'none'} />}
          <span title={label}>{label}</span>
        </li>
      ))}
    </ul>
  );
}

const RAMP_STOPS = [0, 0.25, 0.5, 0.75, 1];

export function RampLegend({
  title,
  low,
  high,
  colourAt,
}: {
  title: ReactNode;
  low: string;
  high: string;
  colourAt: (fraction: number) => string;
}): ReactNode {
  return (
    <span className={styles.ramp}>
      <span>{title}</span>
      {low}
      <i style={{ background: `linear-gradient(to right, ${RAMP_STOPS.map((stop) => colourAt(stop)).join(', ')})` }} />
      {high}
    </span>
  );
}
