import type { ReactNode } from 'react';
import { EmptyState } from '../ui/EmptyState.tsx';

export default function MemoryView(): ReactNode {
  return <EmptyState title="Memory">This view is not built yet.</EmptyState>;
}
