import { lazy } from '../model/memo.ts';
import type { Contents, Profile } from '../model/profile.ts';
import { graphEntries } from './graph/entries.ts';
import type { JoinedRun } from './join/runs.ts';
import { combineParts, type Parts, type RecordingParts } from './parts.ts';
import type { ReadContext } from './read-context.ts';
import { baseName, collectingContext } from './read-file.ts';

/** `advance` hears of the work done on the default recording, which is read before this returns. */
export async function profileOf(run: JoinedRun, advance: ReadContext['advance']): Promise<Profile> {
  const { main, others } = run;
  const files = [main, ...others];
  // With several files, a warning must say which one it is about.
  const from = (name: string, warnings: string[]): string[] =>
    others.length === 0 ? warnings : warnings.map((warning) => `${baseName(name)}: ${warning}`);

  async function load(recording: RecordingParts): Promise<Contents> {
    const isFirst = recording === main.first;
    const own = isFirst ? main.firstWarnings : [];
    const parts = isFirst ? run.mainParts : await recording.read(collectingContext(own));
    const warnings = [
      ...from(main.file.name, own),
      ...others.flatMap(({ file, firstWarnings }) => from(file.name, firstWarnings)),
    ];
    const joined = others.reduce((all: Parts, { firstParts }) => combineParts(all, firstParts), parts);
    return {
      trace: joined.trace ?? null,
      graphs: await graphEntries(joined, collectingContext(warnings, isFirst ? advance : undefined)),
      pipeline: joined.pipeline ?? null,
      // A registry that the user brought says more than the stripped one inside a model.
      opList: others.findLast(({ firstParts }) => firstParts.opList)?.firstParts.opList ?? parts.opList ?? null,
      apiDefs: joined.apiDefs ?? null,
      messages: joined.messages,
      warnings,
    };
  }

  const recordings = main.recordings.map((recording) => {
    const { key, title, step } = recording;
    return { key, title, step, load: lazy(() => load(recording)) };
  });
  await recordings[main.recordings.indexOf(main.first)].load();
  return {
    name: others.length === 0 ? main.file.name : `${main.file.name} + ${others.length} more`,
    type: main.type,
    files: files.map(({ file }) => file),
    recordings,
    defaultRecording: main.first.key,
    warnings: files.flatMap(({ file, warnings }) => from(file.name, warnings)),
  };
}
