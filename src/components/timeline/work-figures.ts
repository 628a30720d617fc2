import { Work } from '../../model/trace.ts';
import { WORK_TITLES } from '../../model/work-titles.ts';

/** In the order shown. */
const WORK_FIGURES = [
  { work: Work.Kernel, label: 'kernels', ...WORK_TITLES.kernel },
  { work: Work.Transfer, label: 'copies', ...WORK_TITLES.transfer },
  { work: Work.Launch, label: 'launch', ...WORK_TITLES.launch },
  { work: Work.Cpu, label: 'host work', ...WORK_TITLES.cpu },
];

/** The kinds of work that took any time. `workNs` is by `Work` value. */
export function workFigures(workNs: number[]): { label: string; definition: string; timeNs: number }[] {
  return WORK_FIGURES.map(({ work, label, definition }) => ({
    label,
    definition: `${definition} Summed over lanes, so it can exceed the elapsed time.`,
    timeNs: workNs[work],
  })).filter(({ timeNs }) => timeNs > 0);
}
