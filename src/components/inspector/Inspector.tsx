import type { ReactNode } from 'react';
import { useFocus } from '../../store/focus.ts';
import { Section } from '../ui/content.tsx';

export function Inspector(): ReactNode {
  const selection = useFocus((focus) => focus.selection);
  return <Section title={selection ? 'Selection' : 'Summary'}>{selection?.node}</Section>;
}
