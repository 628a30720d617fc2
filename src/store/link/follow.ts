import { base64Decode } from '@bufbuild/protobuf/wire';
import { create } from 'zustand';
import { InputError, messageOf } from '../../model/errors.ts';
import type { Link, LinkedFile, LinkedGroup } from '../../model/link.ts';
import { plural } from '../../model/units.ts';
import { contentHash } from '../content-hash.ts';
import { restoreSnapshot } from '../linked-state.ts';
import { withProgress, type Job } from '../loading.ts';
import { mostTelling, showProfile } from '../navigation.ts';
import { dismiss, notify } from '../notices.ts';
import { openProfiles, readProfiles, startOpening } from '../profiles.ts';
import { loadRecent } from '../recent.ts';
import { useSession, VIEW_NAMES, type OpenProfile, type ProfileFile } from '../session.ts';
import { groupOf } from './current-link.ts';
import { fetchFile } from './fetch-file.ts';

export interface Following {
  link: Link;
  problems: string[];
  /** Its files came with the page. */
  transient?: boolean;
  /** Files that the user has handed over for it. */
  given?: ProfileFile[];
}

/** A link that waits for local files, and the files that it lacks. */
export const useAwaitedLink = create<{ awaited: (Following & { missing: LinkedFile[] }) | null }>(() => ({
  awaited: null,
}));

let askingNoticeId = 0;

export function stopAwaiting(): void {
  dismiss(askingNoticeId);
  useAwaitedLink.setState({ awaited: null });
}

/** Opens what a link names, unless it is open already, and shows its view. */
export async function followLink(following: Following): Promise<void> {
  stopAwaiting();
  const { groups } = following.link;
  const closed = groups.filter((group) => openProfilesOf(group).length === 0);
  if (closed.length === 0) return showLink(following, groups.flatMap(openProfilesOf));
  const files = closed.flatMap((group) => group.files);
  let asking = false;
  await startOpening(files.length === 1 ? files[0].name : plural(files.length, 'file'), async (job) => {
    const local = await findLocal(files.filter(isLocal), following.given ?? []);
    const missing = files.filter((file) => isLocal(file) && !local.has(file));
    if (missing.length > 0) {
      asking = true;
      askFor(following, missing);
      return [];
    }
    const profiles: OpenProfile[] = [];
    for (const group of groups) {
      profiles.push(
        ...(closed.includes(group) ? await openGroup(group, local, following, job) : openProfilesOf(group)),
      );
    }
    if (profiles.length > 0 || following.problems.length > 0) showLink(following, profiles);
    return profiles;
  });
  if (asking) useSession.setState({ failed: false });
}

/** Opens files that the user hands over, first offering them to a link that waits for them. */
export async function receiveFiles(files: ProfileFile[]): Promise<unknown> {
  const { awaited } = useAwaitedLink.getState();
  if (!awaited || files.length === 0) return openProfiles(files);
  const found = await withProgress('Checking the file', () => findAmong(awaited.missing, files));
  if (found.size > 0) return followLink({ ...awaited, given: [...(awaited.given ?? []), ...files] });
  stopAwaiting();
  const opened = await openProfiles(files);
  if (opened.length === 0) return askFor(awaited, awaited.missing);
  const message = `Its contents differ from those of ${awaited.missing[0].name}, so the link's view was not restored.`;
  return notify({ kind: 'info', title: 'This is not the file that the link was made for', message });
}

function isLocal({ url, data }: LinkedFile): boolean {
  return url === undefined && data === undefined;
}

function openProfilesOf(group: LinkedGroup): OpenProfile[] {
  const isWanted = (file: LinkedFile): boolean =>
    group.files.some(({ name, url, data, hash }) => {
      if (url !== undefined || data !== undefined) return url === file.url && data === file.data;
      return hash === undefined ? name === file.name : hash === file.hash;
    });
  return useSession
    .getState()
    .profiles.filter((profile) => (group.id ?? profile.id) === profile.id && groupOf(profile).files.every(isWanted));
}

async function findLocal(wanted: LinkedFile[], given: ProfileFile[]): Promise<Map<LinkedFile, Blob>> {
  if (wanted.length === 0) return new Map();
  const stored = (await loadRecent()).flatMap(({ files }) => files);
  // A name alone is no proof that a stored file is the one meant.
  const hashed = wanted.filter(({ hash }) => hash !== undefined);
  return new Map([...(await findAmong(hashed, stored)), ...(await findAmong(wanted, given))]);
}

/** By hash, or by name for a link that was copied before its file had been hashed. */
async function findAmong(wanted: LinkedFile[], files: ProfileFile[]): Promise<Map<LinkedFile, Blob>> {
  const found = new Map<LinkedFile, Blob>();
  // Likely files first, so that a folder's checkpoints are seldom read.
  const isNamed = ({ name }: ProfileFile): number => Number(wanted.some((file) => file.name === name));
  for (const { name, blob } of files.toSorted((a, b) => isNamed(b) - isNamed(a) || a.blob.size - b.blob.size)) {
    if (found.size === wanted.length) break;
    const hash = await contentHash(blob).catch(() => null);
    for (const file of wanted)
      if (file.hash === undefined ? file.name === name : file.hash === hash) found.set(file, blob);
  }
  return found;
}

function askFor(following: Following, missing: LinkedFile[]): void {
  useAwaitedLink.setState({ awaited: { ...following, missing } });
  if (!useSession.getState().target) return;
  const title = `This link needs ${missing.map(({ name }) => name).join(', ')}`;
  askingNoticeId = notify({
    kind: 'info',
    title,
    message: 'Drop it here to see the view.',
    actions: [{ label: 'Never mind', run: stopAwaiting }],
  });
}

async function openGroup(
  group: LinkedGroup,
  local: Map<LinkedFile, Blob>,
  { transient }: Following,
  job: Job,
): Promise<OpenProfile[]> {
  const files: ProfileFile[] = [];
  for (const file of group.files) {
    const { name, url, data } = file;
    try {
      const blob =
        url !== undefined ? await fetchFile(url, job) : data !== undefined ? decodeData(data) : local.get(file)!;
      files.push({ name, url, data, transient, blob });
    } catch (error) {
      job.signal.throwIfAborted();
      notify({ kind: 'error', title: `Could not open ${name}`, message: messageOf(error) });
    }
  }
  return files.length > 0 ? readProfiles(files, { id: group.id, type: group.type, show: false }, job) : [];
}

function decodeData(data: string): Blob {
  try {
    return new Blob([base64Decode(data)]);
  } catch {
    throw new InputError('The copy inside the link is damaged. Ask for the link again.');
  }
}

function showLink({ link, problems }: Following, profiles: OpenProfile[]): void {
  const lost = [...problems];
  const view = VIEW_NAMES.find((name) => name === link.view);
  if (link.view !== undefined && !view) lost.push(`There is no view called "${link.view}".`);
  const candidates = link.groups.length > 0 ? profiles : useSession.getState().profiles;
  // A profile opens under another id when its own is taken, so it is also looked for by its files.
  const namedGroup = link.groups.find(({ id }) => id !== undefined && id === link.profileId);
  const profile =
    candidates.find(({ id }) => id === link.profileId) ??
    candidates.find(({ files }) => files[0].name === namedGroup?.files[0].name) ??
    (profiles.length > 0 ? mostTelling(profiles) : undefined);
  if (profile) showProfile(profile);
  const { target, profiles: open } = useSession.getState();
  const shown = open.find(({ id }) => id === target?.profileId);
  // A bare `#view=` changes nothing else.
  if (shown && (profile || link.step !== undefined || Object.keys(link.snapshot).length > 0)) {
    const step = shown.steps.find(({ key }) => key === link.step)?.key ?? shown.defaultStep;
    if (link.step !== undefined && step !== link.step) lost.push(`The profile has no step "${link.step}".`);
    const refused = restoreSnapshot(link.snapshot);
    if (refused.length > 0) lost.push(`These settings were not valid, and have their defaults: ${refused.join(', ')}.`);
    useSession.setState({ target: { profileId: shown.id, step } });
  }
  if (view) useSession.setState({ view });
  if (lost.length > 0) notify({ kind: 'error', title: 'Part of this link could not be read', message: lost.join(' ') });
}
