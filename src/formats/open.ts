import type { Profile } from '../model/profile.ts';
import type { InputFile } from '../model/source.ts';

export interface OpenOptions {
  /** Read every file as this type, for one that fits several. */
  type?: string;
  /** Called often, with what is being done and how far it is, from 0 to 1. It throws to cancel. */
  onProgress?: (activity: string, fraction: number) => void;
}

export interface OpenFailure {
  fileName: string;
  /** Names the cause and what to do. It does not repeat the file's name. */
  message: string;
  /** The types that it fits, when the user must choose. */
  candidates?: string[];
}

export interface Opened {
  profiles: Profile[];
  failures: OpenFailure[];
}

/** Recognises and reads files, joining the parts of one run. One bad file does not stop the others. */
export function openFiles(files: InputFile[], _options: OpenOptions = {}): Promise<Opened> {
  const failures = files.map((file) => ({
    fileName: file.name,
    message: 'It is not a kind of file that Stepscope reads.',
  }));
  return Promise.resolve({ profiles: [], failures });
}
