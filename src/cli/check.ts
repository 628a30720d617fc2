import type { Command } from 'commander';
import type { FaultyNode } from '../analysis/registry/check/check.ts';
import { CHECK_LIMITS, conclusionOf, isProblem, outcomeOf } from '../analysis/registry/check/outcome.ts';
import type { CheckReport } from '../engine/queries/registry.ts';
import { InputError } from '../model/errors.ts';
import { formatCount, plural } from '../model/units.ts';
import { printJson, printLines } from './output.ts';
import { createEngine, openTarget, withInputOptions, type InputOptions } from './session.ts';

interface CheckOptions extends InputOptions {
  ops: string;
  json?: boolean;
}

const LISTED_NODES = 5;

export function addCheckCommand(program: Command): void {
  withInputOptions(program.command('check'))
    .description('check a graph or SavedModel against the ops of the runtime that is to load it')
    .argument('<graph>', 'a GraphDef, MetaGraphDef or SavedModel')
    .requiredOption('--ops <oplist>', "the runtime's OpList")
    .option('--json', 'print JSON')
    .action(check);
}

async function check(path: string, options: CheckOptions): Promise<void> {
  const engine = createEngine();
  const graph = await openTarget(engine, path, options);
  const ops = await openTarget(engine, options.ops, {});
  const { opList, strippedOpList } = await engine.run(ops);
  if (!opList) {
    const why = strippedOpList ? 'It lists only the ops that one model uses.' : 'It is not an OpList.';
    throw new InputError(
      `${options.ops}: ${why} --ops takes the op registry of the runtime that is to load the graph.`,
    );
  }
  const report = await engine.ask('registryCheck', graph, { runtime: `profile:${ops.profileId}` });
  if (options.json) printJson(asJson(report));
  else printLines(asText(report));
  if (report.causes.some(isProblem)) process.exitCode = 1;
}

function asJson({ causes, nodeCount, functionCount, caveats }: CheckReport): object {
  return {
    problems: causes.filter(isProblem).flatMap(({ nodes, kind, severity, message, remedy }) =>
      nodes.map(({ node, op, function: inFunction, detail = null }) => ({
        node,
        op,
        message,
        function: inFunction,
        detail,
        kind,
        severity,
        remedy,
      })),
    ),
    notes: [...caveats, ...causes.filter((cause) => !isProblem(cause)).map(({ message }) => message)],
    nodes: nodeCount,
    functions: functionCount,
  };
}

function asText(report: CheckReport): string[] {
  const { headline, scope } = outcomeOf(report);
  return [
    `${headline}: checked ${scope} against ${report.runtime.title}. ${conclusionOf(report)}`.trim(),
    ...report.causes.flatMap(({ severity, message, remedy, nodes, count }) => [
      '',
      `${severity}: ${message} (${plural(count, 'node')})`,
      ...nodes.slice(0, LISTED_NODES).map(nodeLine),
      ...(count > LISTED_NODES ? [`    and ${formatCount(count - LISTED_NODES)} more`] : []),
      `  ${remedy}`,
    ]),
    '',
    ...report.caveats,
    CHECK_LIMITS,
  ];
}

function nodeLine({ node, function: inFunction, detail }: FaultyNode): string {
  return `    ${node}${inFunction === null ? '' : ` in ${inFunction}`}${detail ? `: ${detail}` : ''}`;
}
