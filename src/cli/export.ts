import { createWriteStream } from 'node:fs';
import { readFile, realpath, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Option, type Command } from 'commander';
import type { Target } from '../engine/context.ts';
import type { Engine } from '../engine/engine.ts';
import { chromeJson } from '../export/chrome.ts';
import { pageWithLink } from '../export/page.ts';
import { InputError, messageOf } from '../model/errors.ts';
import { GROUPINGS, type GroupBy } from '../model/table-keys.ts';
import type { DiskFile } from './files.ts';
import { createEngine, openTarget, withInputOptions, type InputOptions } from './session.ts';
import { SITE_FOLDER } from './site.ts';

/** Lets the exporter go on while earlier chunks are written. */
const WRITE_BUFFER_BYTES = 4 << 20;

type Chunks = Iterable<string> | AsyncIterable<string | Uint8Array>;
type Exporter = (engine: Engine, target: Target, by: GroupBy) => Promise<Chunks>;

const EXPORTERS = {
  async html(engine, target) {
    const copy = await engine.ask('sharedCopy', target, { extent: target.step === null ? 'all' : 'step' });
    const groups = [{ id: target.profileId, type: copy!.type, files: copy!.files }];
    return [pageWithLink(await readFile(join(SITE_FOLDER, 'standalone.html'), 'utf8'), { groups, snapshot: {} })];
  },
  async chrome(engine, target) {
    const { trace, window } = await engine.run(target);
    if (!trace) throw lacksTimings(target);
    return chromeJson(trace, window);
  },
  async csv(engine, target, groupBy) {
    if (!(await engine.run(target)).trace) throw lacksTimings(target);
    return (await engine.ask('opsCsv', target, { groupBy })).stream();
  },
  async dot(engine, target) {
    return [await engine.ask('graphDot', target, null)];
  },
} satisfies Record<string, Exporter>;

interface ExportFlags extends InputOptions {
  to: keyof typeof EXPORTERS;
  output: string;
  by: GroupBy;
}

function lacksTimings({ profileId }: Target): InputError {
  return new InputError(`${profileId} has no timings to export.`);
}

export function addExportCommand(program: Command): void {
  withInputOptions(program.command('export'))
    .description('write a self-contained page, Chrome JSON, the ops table or the graph')
    .argument('<file>', 'a profile or log folder, or - for standard input')
    .addOption(new Option('--to <format>', 'what to write').choices(Object.keys(EXPORTERS)).makeOptionMandatory())
    .requiredOption('-o, --output <out>', 'the file to write, or - for standard output')
    .addOption(new Option('--by <grouping>', 'the rows of a CSV').choices(GROUPINGS).default('node'))
    .action(async (path: string, flags: ExportFlags) => {
      const engine = createEngine();
      const target = await openTarget(engine, path, flags);
      const chunks: Chunks = await EXPORTERS[flags.to](engine, target, flags.by);
      if (flags.output === '-') return pipeline(chunks, process.stdout);
      await writeWhole(flags.output, (await engine.run(target)).profile.files, chunks);
    });
}

/** Through a temporary file, so that a failure leaves what was there. */
async function writeWhole(path: string, inputFiles: DiskFile[], chunks: Chunks): Promise<void> {
  const paths = [path, ...inputFiles.flatMap((file) => file.path ?? [])];
  const [existing, ...inputs] = await Promise.all(paths.map((name) => stat(name).catch(() => null)));
  if (existing?.isFile() && inputs.some((input) => existing.ino === input?.ino && existing.dev === input.dev))
    throw new InputError(`${path} is the input. Choose another name.`);
  // A link stays a link: /dev/stdout is one, to a file, when the shell redirects it.
  const destination = existing?.isFile() ? await realpath(path) : path;
  // A device or pipe must be written to and not replaced.
  const temporary = existing && !existing.isFile() ? path : `${destination}.${process.pid}.part`;
  try {
    await pipeline(chunks, createWriteStream(temporary, { highWaterMark: WRITE_BUFFER_BYTES }));
    if (temporary !== path) await rename(temporary, destination);
  } catch (error) {
    if (temporary !== path) await rm(temporary, { force: true });
    throw error instanceof InputError
      ? error
      : new InputError(`Could not write ${path}: ${messageOf(error).split(',')[0]}`);
  }
}
