import { execSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { serving } from '../test/cli.ts';
import { examplePath } from '../test/files.ts';
import { expect, inspector, test } from './page.ts';

const BEFORE = examplePath('convnet_before.run_metadata.pb');
const AFTER = examplePath('convnet_after.run_metadata.pb');
const run = (command, cwd) => execSync(command, { cwd, encoding: 'utf8', stdio: 'pipe' });

function copyOf(paths, folder) {
  for (const path of paths.filter((listed) => existsSync(listed)))
    cpSync(path, join(folder, path), { recursive: true });
  return folder;
}

const SOURCES = {
  // Packing runs the build, which must not touch the files that other tests are using: this packs what is built.
  'the tarball'(folder) {
    copyOf([...run('git ls-files -z', '.').split('\0'), 'dist', 'lib'], folder);
    run('npm pkg delete scripts.prepare', folder);
    return join(folder, run('npm pack --silent', folder).trim());
  },
  'a git URL'(folder) {
    copyOf(run('git ls-files -z --cached --others --exclude-standard', '.').split('\0'), folder);
    run('git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm copy', folder);
    return `git+file://${folder}`;
  },
};

for (const [name, makeSource] of Object.entries(SOURCES)) {
  test(`installed from ${name}, it serves the viewer and runs every command`, async ({ page }) => {
    test.setTimeout(300_000);
    const scratch = mkdtempSync(join(tmpdir(), 'stepscope-'));
    const user = join(scratch, 'user');
    mkdirSync(user);
    writeFileSync(join(user, 'package.json'), '{ "type": "module" }');
    run(`npm install --prefer-offline --no-audit --no-fund ${makeSource(join(scratch, 'source'))}`, user);
    const installed = join(user, 'node_modules/stepscope');
    expect(
      readdirSync(installed, { recursive: true }).filter((path) => /\.(test|spec)\.|fixtures/.test(String(path))),
    ).toEqual([]);

    const stepscope = (args) => run(`node_modules/.bin/stepscope ${args}`, user);
    expect(stepscope('--version').trim()).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
    expect(stepscope('--help')).toMatch(/summary[^]*compare[^]*check[^]*export/);
    expect(stepscope(`summary ${AFTER}`)).toContain('block3/Conv2D');
    expect(JSON.parse(stepscope(`compare ${BEFORE} ${AFTER} --json`)).nodes[0].name).toBe('block3/Conv2D');
    expect(stepscope(`export ${AFTER} --to csv -o -`)).toContain('block3/Conv2D');
    writeFileSync(join(user, 'graph'), 'node { name: "a" op: "NoOp" }');
    writeFileSync(join(user, 'ops'), 'op { name: "NoOp" }');
    expect(JSON.parse(stepscope('check graph --ops ops --json')).problems).toEqual([]);

    writeFileSync(
      join(user, 'script.ts'),
      `import { open, summarize } from 'stepscope';
       export const top = async (bytes: Uint8Array): Promise<string | undefined> =>
         (await summarize((await open([{ name: 'step', bytes }]))[0])).trace?.nodes[0].name;`,
    );
    run(`${resolve('node_modules/.bin/tsc')} --strict --module nodenext --target es2023 script.ts`, user);
    const script = `import('./script.js').then(async ({ top }) => console.log(await top(fs.readFileSync('${AFTER}'))))`;
    expect(run(`node -e "${script}"`, user).trim()).toBe('block3/Conv2D');

    const { address, stop } = await serving([AFTER], join(installed, 'lib/stepscope.js'));
    try {
      await page.goto(address);
      await expect(inspector(page)).toContainText('block3/Conv2D');
    } finally {
      stop();
      rmSync(scratch, { recursive: true });
    }
  });
}
