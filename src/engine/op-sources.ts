import { create, fromBinary } from '@bufbuild/protobuf';
import { findOp } from '../analysis/registry/registry.ts';
import { memoize } from '../model/memo.ts';
import type { Run } from '../model/profile.ts';
import type { ApiDefs } from '../proto/gen/api_def_pb.ts';
import { OpListSchema, type OpList } from '../proto/gen/op_def_pb.ts';
import type { EngineHost, QueryContext } from './context.ts';

/** A list of ops within a run's reach. */
export interface OpSource {
  /** Links hold it: `own`, `profile:<id>`, `stripped`, `documented` or `built-in`. */
  key: string;
  title: string;
  /** Whether it stands for all the ops of a runtime. A model's stripped list holds only those that the model uses. */
  isRuntime: boolean;
  load(): Promise<OpList>;
}

const builtInLists = new WeakMap<EngineHost, OpList>();

/** A failed fetch is not kept, so the next question tries again. */
async function builtInOps(host: EngineHost): Promise<OpList> {
  if (!builtInLists.has(host)) {
    const bytes = await host.loadBuiltInOps();
    if (!builtInLists.has(host)) builtInLists.set(host, fromBinary(OpListSchema, bytes));
  }
  return builtInLists.get(host) as OpList;
}

/** The run's own lists, then those of other open profiles, newest first, and last the built-in table. */
export async function opSources(run: Run, context: QueryContext): Promise<OpSource[]> {
  const sources: OpSource[] = [];
  const add = (key: string, title: string, isRuntime: boolean, list: OpList | null): void => {
    if (list) sources.push({ key, title, isRuntime, load: () => Promise.resolve(list) });
  };
  add('own', listTitle(run), true, run.opList);
  for (const [id, other] of await otherRuns(run, context)) {
    const isJoined = other.messages.length > 1;
    // One op list dropped with several runs joins each of them.
    if (isJoined && sources.some(({ title }) => title === listTitle(other))) continue;
    add(`profile:${id}`, isJoined ? listTitle(other) : id, true, other.opList);
  }
  add('stripped', 'Ops saved with the model', false, run.strippedOpList);
  const builtIn = (): Promise<OpList> => builtInOps(context.host);
  const { apiDefs } = run;
  if (apiDefs && !run.opList) {
    const load = async (): Promise<OpList> => documentedOps(apiDefs)(await builtIn());
    sources.unshift({ key: 'documented', title: run.profile.name, isRuntime: false, load });
  }
  return [...sources, { key: 'built-in', title: 'TensorFlow 2.19 (built in)', isRuntime: true, load: builtIn }];
}

/** The source of that key if it is still open, else the first. */
export function pickSource(sources: OpSource[], key: string | null): OpSource {
  return sources.find((source) => source.key === key) ?? sources[0];
}

export async function openApiDefs(run: Run, context: QueryContext): Promise<ApiDefs | null> {
  return run.apiDefs ?? (await otherRuns(run, context)).find(([, other]) => other.apiDefs)?.[1].apiDefs ?? null;
}

async function otherRuns(run: Run, context: QueryContext): Promise<[string, Run][]> {
  const ids = context.profileIds().toReversed();
  const runs = await Promise.all(ids.map((profileId) => context.run({ profileId, step: null })));
  return runs.map((other, at): [string, Run] => [ids[at], other]).filter(([, other]) => other.profile !== run.profile);
}

function listTitle(run: Run): string {
  const message = run.messages.find(({ schema }) => schema === OpListSchema);
  return run.messages.length > 1 && message ? message.title : run.profile.name;
}

/** ApiDefs have no types, so their ops borrow the built-in signatures. */
const documentedOps = memoize((apiDefs: ApiDefs) =>
  memoize((builtIn: OpList) =>
    create(OpListSchema, { op: apiDefs.op.map(({ graphOpName: name }) => findOp(builtIn, name) ?? { name }) }),
  ),
);
