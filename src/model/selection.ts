/** An op picked by the user. It holds names and times, never indexes, so it means the same in a link. */
export interface Selection {
  /** The node's name, as in `Labels.node` and `Graph.name`. */
  node: string;
  /** The device's title in the trace, when one execution is meant. */
  device?: string;
  /** With `device` and `startNs`: the `sourceName` of the execution's lane. */
  lane?: string;
  /** Picks one execution. Without it, the selection is the node, shown by its longest execution. */
  startNs?: number;
  /** Tells apart executions that start together. */
  durationNs?: number;
  /** The key of the graph, when picked in one: names are unique only within a function. */
  graph?: string;
  /** Tells apart nodes of one name, such as each partition's `_SOURCE`. */
  partition?: number;
}
