import { breakdown, type Breakdown } from '../../analysis/breakdown.ts';
import { findings, type Finding } from '../../analysis/findings/index.ts';
import type { Settings } from '../../analysis/pipeline/settings.ts';
import type { Run } from '../../model/profile.ts';

export const findingsQueries = {
  /** Needs only the columns, so it comes sooner than the findings, which read the file again. */
  findingsBreakdown: (run: Run): Breakdown | null => breakdown(run),
  /** `null` when the run has no times to judge. */
  findingsList: async (run: Run, { settings }: { settings: Settings }): Promise<Finding[] | null> =>
    run.trace || run.pipeline ? findings(run, settings) : null,
};
