import type { Link, LinkedFile, LinkedGroup } from '../../model/link.ts';
import { knownHash } from '../content-hash.ts';
import { takeSnapshot } from '../linked-state.ts';
import { useSession, type OpenProfile, type ProfileFile } from '../session.ts';

/** The view on show, as a link to these groups of files. */
export function currentLink(groups: LinkedGroup[]): Link {
  const { target, view } = useSession.getState();
  return {
    groups,
    profileId: useSession.getState().profiles.length > 1 ? target?.profileId : undefined,
    step: target?.step ?? undefined,
    view: view ?? undefined,
    snapshot: takeSnapshot(),
  };
}

/** Names a profile's files in the way that they came. */
export function groupOf({ id, chosenType, files }: OpenProfile): LinkedGroup {
  return { id, type: chosenType, files: files.map(linkedFile) };
}

function linkedFile({ name, url, data, blob }: ProfileFile): LinkedFile {
  if (url !== undefined) return { name, url };
  return data === undefined ? { name, hash: knownHash(blob) } : { name, data };
}

export function isTransient({ files }: OpenProfile): boolean {
  return files.some(({ transient }) => transient);
}

/** The profiles that the view on show draws on: the current one, and those that its state names. */
export function profilesInView(): OpenProfile[] {
  const { profiles, target, view } = useSession.getState();
  const named = new Set<unknown>([target?.profileId]);
  JSON.stringify(view && takeSnapshot()[view], (_key, value: unknown) => (named.add(value), value));
  const isRegistry = ({ has }: OpenProfile): boolean => has.registry && !has.trace && !has.graph;
  return profiles.filter((profile) => named.has(profile.id) || (view === 'registry' && isRegistry(profile)));
}
