import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus, loadavg, release, totalmem, type } from 'node:os';
import { messageOf } from '../src/model/errors.ts';
import { formatBytes, formatCount, formatDuration, formatNumber } from '../src/model/units.ts';
import { ROOT, Skipped, type Settings } from './setting.ts';

export interface Figures {
  ours: string;
  /** The peers' figures, or what ours is compared with. */
  beside?: string;
  target?: string;
  /** Left out when there is no target, or nothing to judge it by. */
  met?: boolean;
}

/** What was measured, by name, for the head of the report. */
export const versions = new Map<string, string>([['Node', process.versions.node]]);

export const formatMs = (ms: number): string => formatDuration(ms * 1e6);
export const formatMb = (bytes: number): string => `${formatCount(bytes / 1e6)} MB`;
export const formatRatio = (ratio: number): string => `${formatNumber(Number(ratio.toFixed(2)))}×`;

/** The browser reports only tasks of over 50 ms. */
export const formatBlocking = (ms: number): string => (ms > 0 ? `longest task ${formatMs(ms)}` : 'no task over 50 ms');

export function reasonOf(error: unknown): string {
  return `${error instanceof Skipped ? 'skipped' : 'failed'}: ${messageOf(error).split('\n')[0]}`;
}

export class Report {
  /** A measurement of ours could not be made. A target that is missed is no failure. */
  hasFailures = false;
  private readonly rows: string[][] = [];
  private readonly appendices: string[] = [];
  private readonly startLoad = loadavg()[0];

  add(work: string, measure: () => Figures | Promise<Figures>): Promise<void> {
    return this.addSeveral(work, async () => this.addRow(work, await measure()));
  }

  /** For measurements that add their own rows. If they throw, one more row says why. */
  async addSeveral(work: string, measure: () => Promise<void>): Promise<void> {
    try {
      await measure();
    } catch (error) {
      if (!(error instanceof Skipped)) this.hasFailures = true;
      this.addRow(work, { ours: reasonOf(error) });
    }
  }

  private addRow(work: string, { ours, beside = '', target = '', met }: Figures): void {
    const row = [work, ours, beside, target, met === undefined ? '' : met ? 'yes' : '**no**'];
    this.rows.push(row);
    console.error(row.filter(Boolean).join(' | '));
  }

  append(markdown: string): void {
    this.appendices.push(markdown.trim());
  }

  markdown({ seed, runs, quick }: Settings): string {
    const header = ['Work', 'Stepscope', 'Beside', 'Target', 'Met'];
    const table = [header, header.map(() => '---'), ...this.rows].map(
      (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`,
    );
    const facts = [
      `- Versions: Stepscope ${revision()}, ${[...versions].map((entry) => entry.join(' ')).join(', ')}`,
      `- Machine: ${availableParallelism()} cores of ${cpus()[0].model}, ${formatBytes(totalmem())}, ${type()} ${release()}; ` +
        `software drawing; load average ${this.startLoad.toFixed(2)} at the start`,
      `- Seed ${seed}; ${runs} runs where a row gives a median, else one; ${formatMs(performance.now())} in all`,
      ...(quick ? ['- **A quick run: its inputs are too small for the targets to mean anything.**'] : []),
    ];
    return [facts.join('\n'), table.join('\n'), ...this.appendices].join('\n\n');
  }
}

function revision(): string {
  try {
    return execFileSync('git', ['describe', '--always', '--dirty'], { cwd: ROOT, stdio: 'pipe' }).toString().trim();
  } catch {
    return 'outside Git';
  }
}
