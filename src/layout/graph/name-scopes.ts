import { scopeOf } from '../../analysis/scopes.ts';
import { groupItems } from '../../model/columns.ts';
import { EdgeKind, incomingEdges, type Graph } from '../../model/graph.ts';
import { memoize } from '../../model/memo.ts';

/** The scopes that a graph's names spell. Scope 0 is the top level, and a scope comes after its parent. */
export interface NameScopes {
  path: string[];
  parent: number[];
  /** Whether an op has the scope's own name. That op is put inside it. */
  hasNamesake: Uint8Array;
  /** For each node, the scope that its name gives, and the scope to draw it in. */
  named: Int32Array;
  home: Int32Array;
}

export const nameScopes = memoize((graph: Graph): NameScopes => {
  const path = [''];
  const parent = [-1];
  const ids = new Map([['', 0]]);
  const named = Int32Array.from(graph.name, (name) => {
    const missing: string[] = [];
    let scope = scopeOf(graph.strings.get(name));
    for (; !ids.has(scope); scope = scopeOf(scope)) missing.push(scope);
    let id = ids.get(scope)!;
    for (const inner of missing.reverse()) {
      parent.push(id);
      id = path.push(inner) - 1;
      ids.set(inner, id);
    }
    return id;
  });
  const hasNamesake = new Uint8Array(path.length);
  graph.name.forEach((name, node) => {
    const scope = ids.get(graph.strings.get(name));
    if (!scope) return;
    named[node] = scope;
    hasNamesake[scope] = 1;
  });
  return { path, parent, hasNamesake, named, home: homes(graph, named, path, parent) };
});

/**
 * Differentiation names the AddN that sums a block's gradients directly under `gradients`. Left there, it would
 * turn a chain of blocks into a tangle, so it is drawn in the scope that holds the terms of its sum.
 */
function homes(graph: Graph, named: Int32Array, path: string[], parent: number[]): Int32Array {
  const isSum = graph.name.map((name) => Number(/(^|\/)AddN(_\d+)?$/.test(graph.strings.get(name))));
  return named.map((scope, node) => {
    if (!isSum[node]) return scope;
    let shared = -1;
    for (const edge of groupItems(incomingEdges(graph), node)) {
      const producer = graph.edges.from[edge];
      if (isSum[producer] || graph.edges.kind[edge] !== EdgeKind.Data) continue;
      let other = named[producer];
      if (shared < 0) shared = other;
      while (shared !== other) {
        if (shared > other) shared = parent[shared];
        else other = parent[other];
      }
    }
    return shared > 0 && scope > 0 && path[shared].startsWith(`${path[scope]}/`) ? shared : scope;
  });
}
