import { CancelledError, InputError, messageOf } from '../model/errors.ts';
import type { Profile } from '../model/profile.ts';
import type { InputFile } from '../model/source.ts';
import { plural } from '../model/units.ts';
import { joinRuns, type RunFiles } from './join/runs.ts';
import { profileOf } from './profile.ts';
import { baseName, readFile, type Progress, type ReadFile } from './read-file.ts';
import { typeNamed } from './recognise/recognise.ts';
import { AmbiguousError, NotAProfileError, NothingRecordedError } from './refusals.ts';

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

interface Refusal {
  fileName: string;
  error: unknown;
}

/** Starts the message of a failure that is a fault of ours, and not of the file. */
export const UNEXPECTED = 'Stepscope failed unexpectedly while reading it';

/** Recognises and reads files, joining the parts of one run. One bad file does not stop the others. */
export async function openFiles(files: InputFile[], options: OpenOptions = {}): Promise<Opened> {
  const type = options.type === undefined ? undefined : typeNamed(options.type);
  const refusals: Refusal[] = [];
  let cancellation: { error: unknown } | undefined;
  const onProgress: Progress = (activity, fraction) => {
    try {
      options.onProgress?.(activity, fraction);
    } catch (error) {
      cancellation = { error };
      throw error;
    }
  };
  async function attempt<Result>(fileName: string, work: Promise<Result>, results: Result[]): Promise<void> {
    try {
      results.push(await work);
    } catch (error) {
      if (cancellation || error instanceof CancelledError) throw cancellation?.error ?? error;
      refusals.push({ fileName, error });
    }
  }

  const read: ReadFile[] = [];
  for (const file of xspacesBeforeTheirCopies(files)) {
    if (read.some((other) => other.file.name === xspaceBehind(file.name))) continue;
    const insists = type !== undefined && files.length === 1;
    const expectation = { type, insists, inFolder: file.name.includes('/') && !insists };
    await attempt(file.name, readFile(file, expectation, onProgress), read);
  }
  const profiles: Profile[] = [];
  for (const run of tracedFirstInFolders(await joinRuns(read))) {
    const { name } = run[0].file;
    await attempt(
      name,
      profileOf(run, () => onProgress(`Listing the graphs of ${baseName(name)}`, 1)),
      profiles,
    );
  }
  return { profiles, failures: failuresOf(refusals, read) };
}

/** In a log folder, the profiler writes each host's XSpace again as Chrome JSON, with less in it. */
function xspaceBehind(name: string): string | null {
  const copy = /^(.*\/.*)\.trace\.json\.gz$/.exec(name);
  return copy && `${copy[1]}.xplane.pb`;
}

function xspacesBeforeTheirCopies(files: InputFile[]): InputFile[] {
  return files.toSorted((a, b) => Number(xspaceBehind(a.name) !== null) - Number(xspaceBehind(b.name) !== null));
}

/** Files picked one by one keep their order. That of a folder's means nothing. */
function tracedFirstInFolders(runs: RunFiles[]): RunFiles[] {
  const rank = ([{ file, firstParts }]: RunFiles): number => Number(file.name.includes('/') && !firstParts.trace);
  return runs.toSorted((a, b) => rank(a) - rank(b));
}

/** A folder's other files are passed over in silence, unless there is nothing else in it. */
function failuresOf(refusals: Refusal[], read: ReadFile[]): OpenFailure[] {
  const failures: OpenFailure[] = [];
  const passedOver = new Map<string, Refusal[]>();
  for (const refusal of refusals) {
    const [folder, inner] = refusal.fileName.split('/');
    if (inner === undefined || !(refusal.error instanceof NotAProfileError)) failures.push(failureOf(refusal));
    else
      passedOver
        .set(folder, passedOver.get(folder) ?? [])
        .get(folder)
        ?.push(refusal);
  }
  for (const [folder, inside] of passedOver) {
    const names = [...read.map(({ file }) => file.name), ...failures.map(({ fileName }) => fileName)];
    if (names.some((name) => name.startsWith(`${folder}/`))) continue;
    const telling = inside.length === 1 ? inside[0] : inside.find(({ error }) => error instanceof NothingRecordedError);
    const message =
      `None of its ${plural(inside.length, 'file')} is a profile or a graph. ` +
      'Open a log folder with a plugins/profile folder or an events file in it, or a SavedModel folder.';
    failures.push(telling ? failureOf(telling) : { fileName: folder, message });
  }
  return failures;
}

function failureOf({ fileName, error }: Refusal): OpenFailure {
  if (error instanceof AmbiguousError) return { fileName, message: error.message, candidates: error.candidates };
  if (error instanceof InputError) return { fileName, message: error.message };
  // A browser refuses to read a file that has changed since it was picked.
  if (error instanceof DOMException) {
    return { fileName, message: 'It changed or went away while it was being read. Open it again, or open a copy.' };
  }
  return { fileName, message: `${UNEXPECTED}: ${messageOf(error)}` };
}
