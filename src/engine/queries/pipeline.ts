import { pipelineReport, usableSettings, type PipelineReport } from '../../analysis/pipeline/report.ts';
import type { Settings } from '../../analysis/pipeline/settings.ts';
import { suggestSettings, type Suggestion } from '../../analysis/pipeline/suggest.ts';
import { pipelineOf } from '../../analysis/pipeline/tree.ts';
import type { Run } from '../../model/profile.ts';

export const pipelineQueries = {
  pipelineReport: (run: Run, { settings }: { settings: Settings }): PipelineReport | null =>
    run.pipeline && pipelineReport(run.pipeline, settings),

  pipelineSuggestion(run: Run, { settings }: { settings: Settings }): Suggestion | null {
    const pipeline = run.pipeline && pipelineOf(run.pipeline);
    return pipeline && suggestSettings(pipeline, usableSettings(pipeline, settings));
  },
};
