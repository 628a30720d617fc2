import { median } from 'd3-array';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { formatMs, formatRatio, type Report } from '../report.ts';
import { COMMAND, ROOT, type Settings } from '../setting.ts';

const START_RUNS = 15;

function node(args: string[], keepsOutput: boolean = false): { ms: number; output: string } {
  const startMs = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: ROOT,
    encoding: 'utf8',
    stdio: ['ignore', keepsOutput ? 'pipe' : 'ignore', 'pipe'],
  });
  if (status !== 0) throw new Error(stderr.trim() || 'it was killed');
  return { ms: performance.now() - startMs, output: stdout };
}

export function commandMs(...args: string[]): number {
  return node([COMMAND, ...args]).ms;
}

export async function cli(report: Report): Promise<void> {
  await report.add('`stepscope summary` on a step of 106 events', () => {
    const path = join(ROOT, 'public/examples/towers_4cpu.run_metadata.pb');
    const runs = Array.from({ length: START_RUNS }, () => [commandMs('summary', path), node(['--eval', '']).ms]);
    const [ms, bareMs] = [0, 1].map((column) => median(runs, (run) => run[column]) ?? NaN);
    return {
      ours: `${formatMs(ms)} (median of ${START_RUNS}), ${formatRatio(ms / bareMs)} as long`,
      beside: `Node's bare start ${formatMs(bareMs)}`,
      target: 'within 4×',
      met: ms <= 4 * bareMs,
    };
  });
}

export async function layout(report: Report, { quick }: Settings): Promise<void> {
  await report.add('Lay out a flat graph, beside dagre', () => {
    report.append(node(['--import', 'tsx', 'bench/layout.ts', ...(quick ? ['--quick'] : [])], true).output);
    return { ours: 'see below' };
  });
}
