// Gets a Chromium for the browser tests, unless there is one. Playwright's own download is not reachable everywhere.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { findChromium } from './chromium.ts';

const sudo = process.getuid?.() === 0 ? '' : 'sudo ';
// Ubuntu's package of that name only points to a snap.
const isDebian = existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));
const ways = [
  ...(isDebian
    ? [
        `${sudo}apt-get update -qq; ${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium`,
      ]
    : []),
  'npx playwright install --with-deps --no-shell chromium',
];

for (const command of ways) {
  if (findChromium()) break;
  console.log(`Installing Chromium: ${command}`);
  spawnSync(command, { shell: true, stdio: 'inherit' });
}
if (!findChromium()) {
  console.error('No Chromium could be installed. Install Chromium or Chrome, or set CHROMIUM to its path.');
  process.exit(1);
}
