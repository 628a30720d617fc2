import { InputError } from '../../model/errors.ts';
import type { ProfileFile } from '../../store/session.ts';
import { namedFiles } from '../ui/pick-files.ts';

/** The files of a drop, with those inside its folders. No file's contents are read. */
export async function droppedFiles(transfer: DataTransfer): Promise<ProfileFile[]> {
  // The transfer is emptied as soon as the drop event ends, so take everything before the first await.
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return namedFiles(transfer.files);
  const files: ProfileFile[] = [];
  for (const entry of entries) {
    if (entry.isFile) {
      const blob = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      files.push({ name: entry.fullPath.slice(1), blob });
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const nextBatch = (): Promise<FileSystemEntry[]> =>
      new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch())
      for (const child of batch) entries.push(child);
  }
  if (files.length === 0) throw new InputError('The folder is empty.');
  return files.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}
