import type { TraceBuilder } from '../../model/trace-builder.ts';
import type { DeviceName } from './device-name.ts';

/**
 * Fills in the task of names that lack one, as GPU streams and `/host:CPU` do. With several tasks to choose from,
 * it is the one whose executor ran most of the same nodes, and failing that the one nearest in the file.
 */
export function withTasks(
  builder: TraceBuilder,
  names: DeviceName[],
  isUsed: (source: number) => boolean,
): DeviceName[] {
  const known = names.flatMap((name, source) => (name.task && isUsed(source) ? [source] : []));
  const tasks = new Set(known.map((source) => names[source].task));
  if (tasks.size <= 1) {
    const [task = ''] = tasks;
    return names.map((name) => ({ ...name, task }));
  }
  const votes = countVotes(builder, names);
  return names.map((name, source) => {
    if (name.task || !isUsed(source)) return name;
    const sameDevice = known.filter((other) => names[other].title === name.title);
    const score = (other: number): number =>
      (votes.get(source)?.get(names[other].task) ?? 0) * names.length - Math.abs(other - source);
    const best = (sameDevice.length > 0 ? sameDevice : known).reduce((a, b) => (score(b) > score(a) ? b : a));
    return { ...name, task: names[best].task };
  });
}

/** For each source without a task, how many of its events belong to nodes of each task. */
function countVotes(builder: TraceBuilder, names: DeviceName[]): Map<number, Map<string, number>> {
  const { lane, label, count } = builder;
  const node = builder.labels.node.values;
  const executorOfNode = new Int32Array(builder.strings.size).fill(-1);
  for (let event = 0; event < count; event++) {
    if (lane[event] >= 0 && names[lane[event]].task) executorOfNode[node[label[event]]] = lane[event];
  }
  const votes = new Map<number, Map<string, number>>();
  for (let event = 0; event < count; event++) {
    const executor = executorOfNode[node[label[event]]];
    if (lane[event] < 0 || names[lane[event]].task || executor < 0) continue;
    const { task } = names[executor];
    const byTask = votes.get(lane[event]) ?? new Map<string, number>();
    votes.set(lane[event], byTask.set(task, (byTask.get(task) ?? 0) + 1));
  }
  return votes;
}
