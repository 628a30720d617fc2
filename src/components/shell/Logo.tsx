import type { ReactNode } from 'react';

export function Logo({ sizeCssPx }: { sizeCssPx: number }): ReactNode {
  return (
    <svg width={sizeCssPx} height={sizeCssPx} viewBox="0 0 32 32" aria-hidden>
      <rect x="2" y="4" width="16" height="6.5" rx="2" fill="#4f83e8" />
      <rect x="8" y="12.75" width="22" height="6.5" rx="2" fill="#ee8866" />
      <rect x="17" y="21.5" width="10" height="6.5" rx="2" fill="#4fbf9f" />
    </svg>
  );
}
