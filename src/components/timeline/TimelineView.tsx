import type { ReactNode } from 'react';
import { EmptyState } from '../ui/EmptyState.tsx';

export default function TimelineView(): ReactNode {
  return <EmptyState title="Timeline">This view is not built yet.</EmptyState>;
}
