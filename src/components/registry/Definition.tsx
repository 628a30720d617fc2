import type { ReactNode } from 'react';
import type { ArgCard, AttrCard, OpCard } from '../../analysis/registry/card.ts';
import type { OpChange } from '../../analysis/registry/changes.ts';
import { Badge, Note, Section } from '../ui/content.tsx';
import styles from './definition.module.css';
import { Flags, Signature } from './Signature.tsx';

/** `untyped`: the file documents the op, but nothing within reach gives its signature. */
export function OpHeading({ card, untyped }: { card: OpCard; untyped?: boolean }): ReactNode {
  const { name, flags, summary, deprecation, endpoints } = card;
  return (
    <header className={styles.heading}>
      <div>
        <h2>{name}</h2>
        <Flags flags={flags} />
      </div>
      {summary && <p>{summary}</p>}
      {untyped ? <Note>Open the op list as well to see this op's signature.</Note> : <Signature card={card} />}
      {deprecation && (
        <Note tone="warning">
          Deprecated: refused in graphs of GraphDef version {deprecation.version} or later. {deprecation.explanation}
        </Note>
      )}
      {endpoints.length > 0 && <p className="muted">Also called {endpoints.join(', ')}</p>}
    </header>
  );
}

/** All that the file says of an op, beyond its heading. Documentation is shown as plain text. */
export function Definition({ card }: { card: OpCard }): ReactNode {
  return (
    <>
      {card.attrs.length > 0 && (
        <Section title="Attributes">
          <dl className={styles.parts}>
            {card.attrs.map((attr, at) => (
              <Attribute key={at} attr={attr} />
            ))}
          </dl>
        </Section>
      )}
      <Arguments title="Inputs" args={card.inputs} />
      <Arguments title="Outputs" args={card.outputs} />
      {card.description && (
        <Section title="Documentation">
          <p className={styles.prose}>{card.description}</p>
        </Section>
      )}
    </>
  );
}

function Attribute({ attr }: { attr: AttrCard }): ReactNode {
  return (
    <div>
      <dt>
        <code>{attr.name}</code>
      </dt>
      <dd>
        <code>
          <span className={styles.type}>{attr.type}</span>
          {attr.default !== null && ` = ${attr.default}`}
        </code>
        {attr.allowed && (
          <p className={styles.allowed}>
            one of <code>{attr.allowed.join(', ')}</code>
          </p>
        )}
        {attr.description && <p className={styles.prose}>{attr.description}</p>}
      </dd>
    </div>
  );
}

function Arguments({ title, args }: { title: string; args: ArgCard[] }): ReactNode {
  // The signature already gives their names and types.
  if (!args.some(({ description }) => description)) return null;
  return (
    <Section title={title}>
      <dl className={styles.parts}>
        {args.map(({ name, type, description }, at) => (
          <div key={at}>
            <dt>
              <code>{name}</code>
            </dt>
            <dd>
              <code className={styles.type}>{type}</code>
              {description && <p className={styles.prose}>{description}</p>}
            </dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}

export function Changes({ changes }: { changes: OpChange[] }): ReactNode {
  if (changes.length === 0) return null;
  return (
    <ul className={styles.changes}>
      {changes.map(({ breaking, text }, at) => (
        <li key={at}>
          <Badge tone={breaking ? 'danger' : 'plain'}>{breaking ? 'breaking' : 'safe'}</Badge>
          <span>{text}</span>
        </li>
      ))}
    </ul>
  );
}
