import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { lengthOf } from '../../layout/time-viewport.ts';
import type { TimeRange } from '../../model/trace.ts';
import { formatInstant } from '../../render/time-axis.ts';
import { useFocus } from '../../store/focus.ts';
import { Button } from '../ui/Button.tsx';

export function formatRange(range: TimeRange): string {
  const format = (timeNs: number): string => formatInstant(timeNs, lengthOf(range) / 100, range.endNs);
  return `${format(range.startNs)} to ${format(range.endNs)}`;
}

/** Says that a table covers only the selected range of time, and clears it. */
export function RangeChip(): ReactNode {
  const range = useFocus((focus) => focus.range);
  return (
    range && (
      <Button pressed title="Clear the range" onClick={() => useFocus.setState({ range: null })}>
        Only {formatRange(range)}
        <X size={13} aria-hidden />
      </Button>
    )
  );
}
