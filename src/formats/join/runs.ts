import type { Parts } from '../parts.ts';
import type { ReadFile } from '../read-file.ts';

/** The files of one run. */
export interface JoinedRun {
  /** It gives the run its type and its recordings. */
  main: ReadFile;
  /** The parts of its first recording, with the traces of all hosts as one. */
  mainParts: Parts;
  others: ReadFile[];
}

export async function joinRuns(files: ReadFile[]): Promise<JoinedRun[]> {
  return files.map((main) => ({ main, mainParts: main.firstParts, others: [] }));
}
