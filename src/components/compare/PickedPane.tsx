import type { ReactNode } from 'react';
import type { SideName } from '../../analysis/compare/sides.ts';
import { changeText, timeText, VERDICTS } from '../../analysis/compare/wording.ts';
import type { CompareRow } from '../../engine/queries/compare.ts';
import { formatDuration } from '../../model/units.ts';
import { Badge, PathText } from '../ui/content.tsx';
import { Term } from '../ui/overlays.tsx';
import { useTheme } from '../ui/use-theme.ts';
import { toneOf } from './columns.tsx';
import styles from './compare.module.css';

/** The selected op, before and after. */
export function PickedPane({ row }: { row: CompareRow }): ReactNode {
  const theme = useTheme();
  const { name, beforeName, op, status, verdict, causes } = row;
  const time = (side: SideName): ReactNode => {
    const deviationNs = row[`${side}DeviationNs`];
    return (
      <>
        {timeText(row, side)}
        {deviationNs > 0 && (
          <Term definition="The standard deviation of the samples.">± {formatDuration(deviationNs)}</Term>
        )}
      </>
    );
  };
  const renamed = beforeName !== null && beforeName !== name ? [{ what: 'Name', before: beforeName, after: name }] : [];
  return (
    <section className={styles.picked} aria-label="The selected op, before and after">
      <header>
        <b>
          <PathText>{name}</PathText>
        </b>
        {op !== name && <span className={styles.muted}>{op}</span>}
        {status !== 'matched' && <Badge tone="accent">{status}</Badge>}
        <span className={styles.times}>
          {time('before')} → {time('after')}
          <b style={{ color: toneOf(row, theme) }}>{changeText(row.beforeNs, row.afterNs)}</b>
          {verdict !== 'same' && VERDICTS[verdict]}
        </span>
      </header>
      {[...causes, ...renamed].map(({ what, before, after }, index) => (
        <p key={index}>
          <span className={styles.muted}>{what}</span> {before} → <b>{after}</b>
        </p>
      ))}
    </section>
  );
}
