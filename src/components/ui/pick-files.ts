import { warmEngine } from '../../store/engine.ts';
import type { ProfileFile } from '../../store/session.ts';

export function namedFiles(files: Iterable<File>): ProfileFile[] {
  return Array.from(files, (file) => ({ name: file.webkitRelativePath || file.name, blob: file }));
}

/** Shows the system's file chooser. Resolves to nothing if the user backs out. */
export function pickFiles({ folder = false }: { folder?: boolean } = {}): Promise<ProfileFile[]> {
  const input = Object.assign(document.createElement('input'), {
    type: 'file',
    multiple: true,
    webkitdirectory: folder,
  });
  return new Promise((resolve) => {
    input.addEventListener('change', () => resolve(namedFiles(input.files ?? [])));
    input.addEventListener('cancel', () => resolve([]));
    input.click();
    warmEngine();
  });
}
