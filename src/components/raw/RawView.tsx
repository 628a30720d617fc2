import type { ReactNode } from 'react';
import { EmptyState } from '../ui/EmptyState.tsx';

export default function RawView(): ReactNode {
  return <EmptyState title="Raw">This view is not built yet.</EmptyState>;
}
