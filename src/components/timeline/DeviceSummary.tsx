import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { BUSY_DEFINITION } from '../../analysis/busy.ts';
import type { DeviceFigures } from '../../engine/queries/timeline.ts';
import { GROUP_CSS_PX } from '../../layout/timeline/tracks.ts';
import type { Device } from '../../model/trace.ts';
import { formatDuration, formatPercent } from '../../model/units.ts';
import { Meter } from '../ui/content.tsx';
import { Hint, Term } from '../ui/overlays.tsx';
import styles from './headers.module.css';
import { workFigures } from './work-figures.ts';

/** The line beside a device's name: how busy it was, with what, and what to know before trusting that. */
export function DeviceSummary({ device, figures }: { device: Device; figures: DeviceFigures | undefined }): ReactNode {
  return (
    <div className={styles.summary} style={{ lineHeight: `${GROUP_CSS_PX - 1}px`, height: GROUP_CSS_PX - 1 }}>
      {figures?.measured && (
        <span className={styles.busy}>
          <Meter fraction={figures.busyShare} />
          <Term
            definition={`Busy for ${formatDuration(figures.busyNs)}, idle for ${formatDuration(figures.idleNs)}. ${BUSY_DEFINITION}`}
          >
            busy
          </Term>{' '}
          <b>{formatPercent(figures.busyShare)}</b>
        </span>
      )}
      {workFigures(figures?.workNs ?? []).map(({ label, definition, timeNs }) => (
        <span key={label}>
          <Term definition={definition}>{label}</Term> <b>{formatDuration(timeNs)}</b>
        </span>
      ))}
      {device.caveat && (
        <Hint text={device.caveat}>
          <button type="button" className={styles.caveat}>
            <TriangleAlert size={12} aria-hidden /> {device.caveat}
          </button>
        </Hint>
      )}
      {device.model && <span className={styles.model}>{device.model}</span>}
    </div>
  );
}
