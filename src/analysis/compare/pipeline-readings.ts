import { group } from 'd3-array';
import type { Run } from '../../model/profile.ts';
import type { CompareGrouping } from '../../model/table-keys.ts';
import { formatNumber } from '../../model/units.ts';
import { pipelineReport, type FoldRow } from '../pipeline/report.ts';
import { listedTables, type NodeFacts, type Reading } from './reading.ts';

/** Each iterator after all that feeds it, as the Python reads. */
function sourceFirst(rows: FoldRow[]): FoldRow[] {
  const inputs = group(rows, ({ parent }) => parent);
  const ordered: FoldRow[] = [];
  const pending = [rows[0]];
  for (let row = pending.pop(); row; row = pending.pop()) {
    ordered.push(row);
    for (const input of inputs.get(row.fold) ?? []) pending.push(input);
  }
  return ordered.reverse();
}

/** A pipeline's step is the time that it needs for each output; its nodes are iterators, and its scopes stages. */
export function pipelineReadings(run: Run): Reading[] {
  const report = run.pipeline && pipelineReport(run.pipeline, {});
  if (!report?.recorded.elementsPerSecond) return [];
  const rows = sourceFirst(report.rows);
  const seen = new Map<string, number>();
  const titles = new Map<number, string>();
  const facts = new Map<string, NodeFacts>();
  for (const { name, fold, parameters } of rows) {
    const repeat = (seen.get(name) ?? 0) + 1;
    const title = repeat > 1 ? `${name} (${repeat})` : name;
    seen.set(name, repeat);
    titles.set(fold, title);
    const settings = new Map(parameters.map((parameter) => [parameter.name, formatNumber(parameter.value)]));
    facts.set(title, { op: '', settings, inputs: [] });
  }
  const nameOf = (grouping: CompareGrouping, index: number): string =>
    grouping === 'op' ? rows[index].name : (titles.get(rows[index][grouping === 'node' ? 'fold' : 'head']) ?? '');
  const timesNs = rows.map(({ costNs }) => costNs);
  return [
    {
      run,
      step: null,
      stepNs: 1e9 / report.recorded.elementsPerSecond,
      ...listedTables(rows.length, nameOf, timesNs),
      facts: () => Promise.resolve((name) => facts.get(name)),
    },
  ];
}
