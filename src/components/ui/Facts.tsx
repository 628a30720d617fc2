import type { ReactNode } from 'react';
import styles from './content.module.css';
import { Term } from './overlays.tsx';

export interface Fact {
  label: string;
  value: ReactNode;
  definition?: string;
}

/** `false`, `null` and `undefined` entries are left out, so a list can be written with conditions. */
type FactList = (Fact | false | null | undefined)[];

function FactRows({ facts, className }: { facts: FactList; className: string }): ReactNode {
  return (
    <dl className={className}>
      {facts.map(
        (fact, index) =>
          fact && (
            <div key={index}>
              <dt>{fact.definition ? <Term definition={fact.definition}>{fact.label}</Term> : fact.label}</dt>
              <dd>{fact.value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** Labelled values, one to a line. */
export function Facts({ facts }: { facts: FactList }): ReactNode {
  return <FactRows facts={facts} className={styles.facts} />;
}

/** A few headline figures, side by side. */
export function Figures({ facts }: { facts: FactList }): ReactNode {
  return <FactRows facts={facts} className={styles.figures} />;
}
