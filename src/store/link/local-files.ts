import { base64Decode } from '@bufbuild/protobuf/wire';
import { linkOfPage } from '../../export/page.ts';
import { InputError } from '../../model/errors.ts';
import type { Link, LinkedFile } from '../../model/link.ts';
import { contentHash } from '../content-hash.ts';
import { loadRecent } from '../recent.ts';
import type { ProfileFile } from '../session.ts';

export function isLocal({ url, data }: LinkedFile): boolean {
  return url === undefined && data === undefined;
}

/** Among the files that the user has handed over, and then among the recent ones. */
export async function findLocal(wanted: LinkedFile[], given: ProfileFile[]): Promise<Map<LinkedFile, Blob>> {
  const found = await findAmong(wanted, given);
  // A name alone is no proof that a stored file is the one meant.
  const hashed = wanted.filter((file) => !found.has(file) && file.hash !== undefined);
  if (hashed.length === 0) return found;
  const stored = (await loadRecent()).flatMap(({ files }) => files);
  return new Map([...found, ...(await findAmong(hashed, stored))]);
}

/** By hash, or by name for a link that was copied before its file had been hashed. */
export async function findAmong(wanted: LinkedFile[], files: ProfileFile[]): Promise<Map<LinkedFile, Blob>> {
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

export function decodeData(data: string): Blob {
  try {
    return new Blob([base64Decode(data)]);
  } catch {
    throw new InputError('The copy inside the link is damaged. Ask for the link again.');
  }
}

/** What an exported page holds, with its copies as local files, since they can be too large for the address. */
export async function unpackPage(page: Blob): Promise<{ link: Link; problems: string[]; given: ProfileFile[] } | null> {
  const held = linkOfPage(await page.text());
  if (!held) return null;
  const given: ProfileFile[] = [];
  for (const file of held.link.groups.flatMap(({ files }) => files)) {
    if (file.data === undefined) return null;
    const blob = decodeData(file.data);
    given.push({ name: file.name, blob });
    Object.assign(file, { data: undefined, hash: await contentHash(blob) });
  }
  return { ...held, given };
}
