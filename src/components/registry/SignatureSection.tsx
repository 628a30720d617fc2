import type { ReactNode } from 'react';
import type { OpSignature } from '../../engine/queries/signature.ts';
import { showView } from '../../store/navigation.ts';
import { browseOp } from '../../store/views/registry.ts';
import { Button } from '../ui/Button.tsx';
import { Section } from '../ui/content.tsx';
import styles from './signature.module.css';
import { Flags, Signature } from './Signature.tsx';

/** The inspector's section for an answer of `opSignature`. */
export function SignatureSection({ signature }: { signature: OpSignature | null | undefined }): ReactNode {
  if (!signature) return null;
  const { card, source } = signature;
  const showInRegistry = (): void => {
    browseOp(card.name, source.key);
    showView('registry');
  };
  const link = source.key !== null && (
    <Button variant="link" onClick={showInRegistry}>
      Show in Registry
    </Button>
  );
  return (
    <Section title="Signature" aside={link}>
      <Signature card={card} />
      {card.summary && <p className={styles.summary}>{card.summary}</p>}
      <div className={styles.footer}>
        <Flags flags={card.flags} />
        Source: {source.title}
      </div>
    </Section>
  );
}
