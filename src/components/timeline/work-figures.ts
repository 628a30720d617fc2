import { Work } from '../../model/trace.ts';

const SUMMED = 'Summed over lanes, so it can exceed the elapsed time.';

/** In the order shown. */
const WORK_FIGURES = [
  { work: Work.Kernel, label: 'kernels', definition: `Time that kernels ran on the device. ${SUMMED}` },
  { work: Work.Transfer, label: 'copies', definition: `Time spent on copies and network transfers. ${SUMMED}` },
  {
    work: Work.Launch,
    label: 'launch',
    definition: 'Time that the host spent enqueuing work for a device. It says nothing of how long the device took.',
  },
  {
    work: Work.Cpu,
    label: 'host work',
    definition: `Time in ops and traced calls on the host, each moment of a thread once. ${SUMMED}`,
  },
];

/** The kinds of work that took any time. `workNs` is by `Work` value. */
export function workFigures(workNs: number[]): { label: string; definition: string; timeNs: number }[] {
  return WORK_FIGURES.map((figure) => ({ ...figure, timeNs: workNs[figure.work] })).filter(({ timeNs }) => timeNs > 0);
}
