import { openDB, type IDBPDatabase } from 'idb';
import { create } from 'zustand';
import { lazy } from '../model/memo.ts';
import { contentHash, rememberHash } from './content-hash.ts';
import type { OpenProfile } from './session.ts';

/** What users have stored stays readable: change this shape only with a new version and a migration. */
export interface RecentProfile {
  version: 1;
  /** Its files' hashes, joined. */
  key: string;
  name: string;
  type: string;
  chosenType?: string;
  /** The bytes as they were given. */
  files: { name: string; hash: string; blob: Blob }[];
  openedAtMs: number;
}

const RECENT_LIMITS = { totalBytes: 512 * 2 ** 20, profileBytes: 200 * 2 ** 20, count: 20 };
const STORE = 'profiles';

/** Newest first. */
export const useRecent = create<{ profiles: RecentProfile[] }>(() => ({ profiles: [] }));

const database = lazy(() =>
  openDB('stepscope', 1, {
    upgrade: (created) => void created.createObjectStore(STORE, { keyPath: 'key' }),
    // A later release, in another tab, cannot upgrade the store until this one lets go.
    blocking: (_version, _wanted, { target }) => (target as IDBDatabase).close(),
  }),
);
let lastChange: Promise<unknown> = Promise.resolve();

export function sizeOf({ files }: { files: { blob: Blob }[] }): number {
  return files.reduce((bytes, { blob }) => bytes + blob.size, 0);
}

async function readAll(db: IDBPDatabase): Promise<RecentProfile[]> {
  const profiles = ((await db.getAll(STORE)) as RecentProfile[]).filter(({ version }) => version === 1);
  for (const { files } of profiles) for (const { blob, hash } of files) rememberHash(blob, hash);
  return profiles.sort((a, b) => b.openedAtMs - a.openedAtMs);
}

/** One at a time: profiles opened together would each find room, and a copy being made would outlive "forget all". */
function change(write: (db: IDBPDatabase) => Promise<unknown>): Promise<void> {
  const done = lastChange.then(async () => {
    const db = await database();
    await write(db);
    useRecent.setState({ profiles: await readAll(db) });
  });
  lastChange = done.catch(() => {});
  return done;
}

/** The list is a convenience: where the store is blocked, it is empty. */
export async function loadRecent(): Promise<RecentProfile[]> {
  await change(() => Promise.resolve()).catch(() => {});
  return useRecent.getState().profiles;
}

/** Keeps a copy, dropping the oldest to make room. Where the store is full or blocked, it keeps nothing. */
export async function keepRecent(profile: OpenProfile): Promise<void> {
  if (sizeOf(profile) > RECENT_LIMITS.profileBytes) return;
  await change(async (db) => {
    const hashes = await Promise.all(profile.files.map(({ blob }) => contentHash(blob)));
    const key = hashes.join('+');
    const stored = await readAll(db);
    let bytes = sizeOf(profile);
    for (const [index, older] of stored.filter((other) => other.key !== key).entries()) {
      bytes += sizeOf(older);
      if (bytes > RECENT_LIMITS.totalBytes || index + 1 >= RECENT_LIMITS.count) await db.delete(STORE, older.key);
    }
    const same = stored.find((other) => other.key === key);
    const files = await Promise.all(
      profile.files.map(async ({ name, blob }, index) => ({
        name,
        hash: hashes[index],
        // Chromium stores a File as a reference, which breaks when the next run overwrites the file.
        blob: same?.files[index].blob ?? (await new Response(blob.stream()).blob()),
      })),
    );
    const { id: name, type, chosenType } = profile;
    await db.put(STORE, {
      version: 1,
      key,
      name,
      type,
      chosenType,
      files,
      openedAtMs: Date.now(),
    } satisfies RecentProfile);
  }).catch(() => {});
}

export function forgetRecent(key: string): Promise<void> {
  return change((db) => db.delete(STORE, key));
}

export function forgetAllRecent(): Promise<void> {
  return change((db) => db.clear(STORE));
}
