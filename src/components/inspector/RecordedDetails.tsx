import { useState, type ReactNode } from 'react';
import type { EventDetail } from '../../model/trace-details.ts';
import { Button } from '../ui/Button.tsx';
import { Section } from '../ui/content.tsx';
import styles from './inspector.module.css';

/** About four lines of the inspector. */
const FIRST_CHARS = 180;

/** A kernel's signature or an HLO instruction can fill a screen, so the rest is a click away. */
export function LongText({ text }: { text: string }): ReactNode {
  const [unfolded, setUnfolded] = useState<string>();
  if (text.length <= FIRST_CHARS || unfolded === text) return text;
  return (
    <>
      {text.slice(0, FIRST_CHARS)}…{' '}
      <Button variant="link" onClick={() => setUnfolded(text)}>
        Show all
      </Button>
    </>
  );
}

export function RecordedDetails({ fields }: Pick<EventDetail, 'fields'>): ReactNode {
  return (
    fields.length > 0 && (
      <Section title="Recorded details">
        <dl className={styles.fields}>
          {fields.map(({ name, value }, index) => (
            <div key={index}>
              <dt>{name}</dt>
              <dd>
                <LongText text={value} />
              </dd>
            </div>
          ))}
        </dl>
      </Section>
    )
  );
}
