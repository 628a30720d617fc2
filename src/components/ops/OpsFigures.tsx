import type { ReactNode } from 'react';
import type { OpsPage } from '../../engine/queries/ops.ts';
import { formatCount, formatDuration } from '../../model/units.ts';
import { Note } from '../ui/content.tsx';
import { Figures, type Fact } from '../ui/Facts.tsx';
import { GROUP_TITLES } from './columns.tsx';
import styles from './ops.module.css';

const SUMMED =
  'summed over the rows listed. Work on different threads and devices overlaps, so a sum can exceed the elapsed time.';

/** The inspector's "Host, summed" has the runtime's calls and no launches, so another sum needs another title. */
const HOST_TITLES = { all: 'Host, summed', ops: 'Host in ops, summed', withLaunch: 'Host and launch, summed' };

export function opsFigures({
  groupBy,
  rowCount,
  elapsedNs,
  hostWork,
  summedNs,
}: OpsPage): (Fact & { value: string })[] {
  const sums = [
    { label: 'Kernels, summed', ns: summedNs.kernel, definition: `Time of kernels on a GPU or TPU, ${SUMMED}` },
    { label: 'Copies, summed', ns: summedNs.copy, definition: `Time of copies and network transfers, ${SUMMED}` },
    {
      label: HOST_TITLES[hostWork],
      ns: summedNs.host,
      definition: `Self time on the host, launches included, ${SUMMED}`,
    },
  ];
  return [
    {
      label: 'Elapsed',
      value: formatDuration(elapsedNs),
      definition: 'Wall-clock time of the selected range, or else of the step, or else of the whole trace.',
    },
    ...sums
      .filter(({ ns }) => ns > 0)
      .map(({ label, ns, definition }) => ({ label, definition, value: formatDuration(ns) })),
    { label: `${GROUP_TITLES[groupBy]}s`, value: formatCount(rowCount) },
  ];
}

export function OpsFigures({ page, caveats }: { page: OpsPage; caveats: string[] }): ReactNode {
  return (
    <div className={styles.figures}>
      <Figures facts={opsFigures(page)} />
      {caveats.length > 0 && <Note tone="warning">{caveats.join(' ')}</Note>}
    </div>
  );
}
