import { createReadStream } from 'node:fs';
import { open, readdir, stat } from 'node:fs/promises';
import { basename, join, relative, resolve, sep } from 'node:path';
import { tooLargeUnpacked } from '../formats/containers/gzip.ts';
import { PartsBuilder } from '../formats/containers/parts-source.ts';
import { InputError, messageOf } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import type { ByteSource, InputFile } from '../model/source.ts';

export interface DiskFile extends InputFile {
  /** Absent for what came through a pipe. */
  path?: string;
}

/** One read returns less than 2 GiB. */
const LONGEST_READ_BYTES = 1 << 30;

/** Opens the file for each read, so that a folder of thousands holds no descriptors. */
function fileSource(path: string, size: number): ByteSource {
  const read = async (start: number, end: number): Promise<Uint8Array> => {
    const bytes = new Uint8Array(Math.max(0, Math.min(end, size) - start));
    const file = await open(path);
    try {
      for (let filled = 0; filled < bytes.length;) {
        const { bytesRead } = await file.read(
          bytes,
          filled,
          Math.min(bytes.length - filled, LONGEST_READ_BYTES),
          start + filled,
        );
        if (bytesRead === 0) throw new InputError('It became shorter while it was being read.');
        filled += bytesRead;
      }
      return bytes;
    } finally {
      await file.close();
    }
  };
  return { size, read };
}

/** A pipe cannot be read twice, so all of it is kept. */
async function pipedFile(name: string, stream: AsyncIterable<Uint8Array>): Promise<DiskFile> {
  const parts = new PartsBuilder();
  let size = 0;
  for await (const piece of stream) {
    if ((size += piece.length) > LIMITS.unpackedBytes) throw tooLargeUnpacked();
    parts.push(piece);
  }
  return { name, source: parts.finish() };
}

/** The files named, and those inside the folders named, as the page would get them from a drop. `-` is standard input. */
export async function listFiles(paths: string[]): Promise<DiskFile[]> {
  const lists: DiskFile[][] = [];
  for (const path of paths) {
    const files = await filesAt(path).catch((error: NodeJS.ErrnoException) => {
      throw new InputError(
        `${path}: ${error.code === 'ENOENT' ? 'There is no such file or folder.' : messageOf(error)}`,
      );
    });
    lists.push(files);
  }
  return lists.flat();
}

async function filesAt(path: string): Promise<DiskFile[]> {
  if (path === '-' || path === '/dev/stdin') return [await pipedFile('stdin', process.stdin)];
  const status = await stat(path);
  if (status.isDirectory()) return listFolder(path);
  if (status.isFile()) return [{ name: basename(path), path, source: fileSource(path, status.size) }];
  if (status.isFIFO()) return [await pipedFile(basename(path), createReadStream(path))];
  throw new InputError('It is a device or a socket. Save what it gives as a file first.');
}

async function listFolder(folder: string): Promise<DiskFile[]> {
  const files: DiskFile[] = [];
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    // A link that leads nowhere is no reason to refuse the folder.
    const status = await stat(path).catch(() => null);
    const name = [basename(resolve(folder)), ...relative(folder, path).split(sep)].join('/');
    if (status?.isFile()) files.push({ name, path, source: fileSource(path, status.size) });
  }
  if (files.length === 0) throw new InputError('The folder is empty.');
  return files.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}
