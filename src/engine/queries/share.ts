import { sharedCopy, type Extent, type SharedCopy } from '../../export/share/copy.ts';
import type { Run } from '../../model/profile.ts';

export const shareQueries = {
  sharedCopy: (run: Run, { extent, mostBytes }: { extent: Extent; mostBytes?: number }): Promise<SharedCopy | null> =>
    sharedCopy(run, extent, mostBytes),
};
