import type { TimeByWork } from '../../model/trace.ts';
import { formatDuration } from '../../model/units.ts';
import { WORK_TITLES } from '../../model/work-titles.ts';
import type { Fact } from '../ui/Facts.tsx';

/** The kinds of work that took any time. */
export function workFacts(timeNs: TimeByWork): Fact[] {
  return (Object.keys(WORK_TITLES) as (keyof TimeByWork)[])
    .filter((work) => timeNs[work] > 0)
    .map((work) => ({
      label: `${WORK_TITLES[work].title}, summed`,
      value: formatDuration(timeNs[work]),
      definition: `${WORK_TITLES[work].definition} Work that ran side by side is added up, so this can exceed the elapsed time.`,
    }));
}
