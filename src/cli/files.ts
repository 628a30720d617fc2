import { open, readdir, stat } from 'node:fs/promises';
import { basename, join, relative, resolve, sep } from 'node:path';
import { InputError } from '../model/errors.ts';
import type { ByteSource, InputFile } from '../model/source.ts';

export interface DiskFile extends InputFile {
  path: string;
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

/** The files named, and those inside the folders named, as the page would get them from a drop. */
export async function listFiles(paths: string[]): Promise<DiskFile[]> {
  const files: DiskFile[] = [];
  for (const path of paths) {
    const status = await stat(path).catch((error: NodeJS.ErrnoException) => {
      throw new InputError(error.code === 'ENOENT' ? `${path}: There is no such file or folder.` : error.message);
    });
    if (status.isDirectory()) for (const file of await listFolder(path)) files.push(file);
    else if (status.isFile()) files.push({ name: basename(path), path, source: fileSource(path, status.size) });
    else throw new InputError(`${path}: It is a pipe or a device. Save it as a file first.`);
  }
  return files;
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
  if (files.length === 0) throw new InputError(`${folder}: The folder is empty.`);
  return files.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}
