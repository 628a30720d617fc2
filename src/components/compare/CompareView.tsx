import type { ReactNode } from 'react';
import { EmptyState } from '../ui/EmptyState.tsx';

export default function CompareView(): ReactNode {
  return <EmptyState title="Compare">This view is not built yet.</EmptyState>;
}
