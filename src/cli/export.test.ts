import { lstat, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, onTestFinished, test } from 'vitest';
import { addExportCommand } from './export.ts';

test('an export to a link goes to the file behind it, and the link stays', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'stepscope-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const [file, link] = [join(folder, 'graph.dot'), join(folder, 'latest.dot')];
  await writeFile(file, 'old');
  await symlink(file, link);

  const program = new Command();
  addExportCommand(program);
  await program.parseAsync(['export', 'test/fixtures/mlp.run_metadata.pb', '--to', 'dot', '-o', link], {
    from: 'user',
  });

  expect(await readFile(file, 'utf8')).toMatch(/^digraph /);
  expect((await lstat(link)).isSymbolicLink()).toBe(true);
});
