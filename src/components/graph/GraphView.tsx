import type { ReactNode } from 'react';
import { EmptyState } from '../ui/EmptyState.tsx';

export default function GraphView(): ReactNode {
  return <EmptyState title="Graph">This view is not built yet.</EmptyState>;
}
