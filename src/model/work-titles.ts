import type { TimeByWork } from './trace.ts';

/** What each kind of work is called wherever it is totalled. */
export const WORK_TITLES: Record<keyof TimeByWork, { title: string; definition: string }> = {
  kernel: { title: 'Kernels', definition: 'Work on a GPU or TPU, memsets included.' },
  transfer: { title: 'Copies', definition: 'Copies between devices, and network transfers.' },
  launch: {
    title: 'Launch',
    definition: 'Host time spent enqueuing device work. It says nothing of how long that work took.',
  },
  cpu: { title: 'Host', definition: 'Other host work, by self time. It includes any waiting inside an op.' },
};
