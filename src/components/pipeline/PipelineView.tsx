import type { ReactNode } from 'react';
import { EmptyState } from '../ui/EmptyState.tsx';

export default function PipelineView(): ReactNode {
  return <EmptyState title="Pipeline">This view is not built yet.</EmptyState>;
}
