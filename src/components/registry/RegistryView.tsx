import type { ReactNode } from 'react';
import { EmptyState } from '../ui/EmptyState.tsx';

export default function RegistryView(): ReactNode {
  return <EmptyState title="Registry">This view is not built yet.</EmptyState>;
}
