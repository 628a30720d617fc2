import { ArrowRight, CircleCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Finding } from '../../analysis/findings/finding.ts';
import { formatBytes, formatDuration } from '../../model/units.ts';
import { useQuery, useTarget } from '../../store/use-query.ts';
import { Button } from '../ui/Button.tsx';
import { Section, Spinner } from '../ui/content.tsx';
import { Term } from '../ui/overlays.tsx';
import { BreakdownBar } from './BreakdownBar.tsx';
import styles from './findings.module.css';
import { showEvidence } from './show-evidence.ts';

/** Where the step's time went, and what to do about it. Mount it only once the view has painted. */
export function FindingsPanel(): ReactNode {
  const { data: breakdown } = useQuery('findingsBreakdown', null);
  const target = useTarget();
  const [thoroughFor, setThoroughFor] = useState<string>();
  const params = { thorough: thoroughFor === target.profileId };
  const { data: list, pending } = useQuery('findingsList', breakdown !== undefined ? params : undefined);
  return (
    <>
      {breakdown && <BreakdownBar breakdown={breakdown} />}
      {breakdown && list === undefined && <Spinner label="Looking for what to fix" />}
      {list && (
        <Section title="Findings">
          {list.findings.length === 0 ? (
            <p className={styles.none}>
              <CircleCheck size={14} aria-hidden />
              {list.isPartial ? 'Nothing stands out in the times.' : 'Nothing stands out.'}
            </p>
          ) : (
            <ol className={styles.list}>
              {list.findings.map((finding) => (
                <FindingItem key={finding.rule} finding={finding} />
              ))}
            </ol>
          )}
          {list.isPartial && (
            <Button disabled={pending} onClick={() => setThoroughFor(target.profileId)}>
              {pending ? 'Reading the file again…' : 'Check memory and dependencies too'}
            </Button>
          )}
        </Section>
      )}
    </>
  );
}

function FindingItem({ finding: { title, detail, stake, evidence } }: { finding: Finding }): ReactNode {
  const [amount, definition] =
    'ns' in stake
      ? [formatDuration(stake.ns), 'The most time that a fix could save. Findings can overlap, so these do not add up.']
      : [formatBytes(stake.bytes), 'The most that a fix could take off the peak.'];
  return (
    <li>
      <p className={styles.title}>{title}</p>
      <p className={styles.detail}>{detail}</p>
      <footer>
        <Button variant="link" className={styles.link} onClick={() => showEvidence(evidence)}>
          {evidence.label}
          <ArrowRight size={12} aria-hidden />
        </Button>
        <Term definition={definition}>{amount} at stake</Term>
      </footer>
    </li>
  );
}
