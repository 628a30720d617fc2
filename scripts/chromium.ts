import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type LaunchOptions } from '@playwright/test';

const PROGRAM_NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** The browser named by CHROMIUM, else the system's, else Playwright's own; `undefined` if there is none. */
export function findChromium(): string | undefined {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => PROGRAM_NAMES.map((name) => join(folder, name)));
  return process.env.CHROMIUM ?? [...onPath, MAC_CHROME, chromium.executablePath()].find((path) => existsSync(path));
}

/** No background traffic, and software drawing, so that every machine behaves alike. */
export function launchOptions(): LaunchOptions {
  return {
    executablePath: findChromium(),
    args: [
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-gpu-rasterization',
      '--disable-accelerated-2d-canvas',
      '--disable-gpu-compositing',
    ],
  };
}
