import type { ReactNode } from 'react';
import { EmptyState } from '../ui/EmptyState.tsx';

export default function OpsView(): ReactNode {
  return <EmptyState title="Ops">This view is not built yet.</EmptyState>;
}
