import type { Run } from '../../model/profile.ts';

export const inspectorQueries = {
  warnings: (run: Run): string[] => run.warnings,
};
