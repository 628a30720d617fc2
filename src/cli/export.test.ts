import { copyFile, lstat, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, onTestFinished, test } from 'vitest';
import { addExportCommand } from './export.ts';

const PROFILE = 'test/fixtures/mlp.run_metadata.pb';

async function temporaryFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'stepscope-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  return folder;
}

function exportDot(input, output) {
  const program = new Command();
  addExportCommand(program);
  return program.parseAsync(['export', input, '--to', 'dot', '-o', output], { from: 'user' });
}

test('an export does not replace a profile in the folder that it reads', async () => {
  const folder = await temporaryFolder();
  const file = join(folder, 'step.pb');
  await copyFile(PROFILE, file);
  await expect(exportDot(folder, file)).rejects.toThrow('is the input');
  expect(await readFile(file)).toEqual(await readFile(PROFILE));
});

test('an export to a link goes to the file behind it, and the link stays', async () => {
  const folder = await temporaryFolder();
  const [file, link] = [join(folder, 'graph.dot'), join(folder, 'latest.dot')];
  await writeFile(file, 'old');
  await symlink(file, link);

  await exportDot(PROFILE, link);

  expect(await readFile(file, 'utf8')).toMatch(/^digraph /);
  expect((await lstat(link)).isSymbolicLink()).toBe(true);
});
