import { Fragment, type ReactNode } from 'react';
import type { ArgCard, OpCard } from '../../analysis/registry/card.ts';
import { OP_FLAGS, type OpFlag } from '../../analysis/registry/signature.ts';
import { Badge } from '../ui/content.tsx';
import { Term } from '../ui/overlays.tsx';
import styles from './signature.module.css';

/** `MatMul(a: T, b: T) → (product: T)`. */
export function Signature({ card }: { card: OpCard }): ReactNode {
  return (
    <code className={styles.signature}>
      <strong>{card.name}</strong>(<Args args={card.inputs} />) → (<Args args={card.outputs} />)
    </code>
  );
}

function Args({ args }: { args: ArgCard[] }): ReactNode {
  return args.map(({ name, type }, at) => (
    <Fragment key={at}>
      {at > 0 && ' '}
      <span className={styles.arg}>
        {name}: <span className={styles.type}>{type}</span>
        {at < args.length - 1 && ','}
      </span>
    </Fragment>
  ));
}

export function Flags({ flags }: { flags: OpFlag[] }): ReactNode {
  return flags.map((flag) => (
    <Badge key={flag} tone={flag === 'deprecated' ? 'warning' : 'plain'}>
      <Term definition={OP_FLAGS[flag]}>{flag}</Term>
    </Badge>
  ));
}
