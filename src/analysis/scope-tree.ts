import { Column } from '../model/columns.ts';
import { memoize, memoizeLatest } from '../model/memo.ts';
import type { StringId } from '../model/strings.ts';
import type { Trace } from '../model/trace.ts';
import { forwardName, isGradient, scopeIndex, scopeOf } from './scopes.ts';

const OUTSIDE_OPS = '(outside any op)';

/**
 * The name scopes of a trace as a tree, in which gradients join the scope of the op that they differentiate.
 * It grows as nodes are placed. Branch 0 is the root, and a parent always comes before its children.
 */
export class ScopeTree {
  readonly paths: string[] = [''];
  readonly parent = new Column(Int32Array);
  private readonly trace: Trace;
  private readonly branchOfPath = new Map([['', 0]]);
  /** By scope of the trace's `scopeIndex`. */
  private readonly branchOfScope: number[] = [];
  private readonly scopeIsGradient: boolean[] = [];

  constructor(trace: Trace) {
    this.trace = trace;
    this.parent.push(-1);
  }

  /** The branch that a node hangs from. */
  place(node: StringId, isOp: boolean): number {
    return isOp ? this.branchOfScope[this.placedScope(node)] : this.branchAt(OUTSIDE_OPS);
  }

  isGradient(node: StringId): boolean {
    const scope = this.placedScope(node);
    return scope === 0 ? isGradient(this.trace.strings.get(node)) : this.scopeIsGradient[scope];
  }

  /** -1 when no placed node is under the path. */
  find(path: string): number {
    return this.branchOfPath.get(path) ?? -1;
  }

  /** By branch: 1 for the one at the path and all below it. */
  subtree(path: string): Uint8Array {
    const root = this.find(path);
    const inside = new Uint8Array(this.paths.length);
    if (root < 0) return inside;
    inside[root] = 1;
    for (let branch = root + 1; branch < inside.length; branch++) inside[branch] = inside[this.parent.values[branch]];
    return inside;
  }

  private placedScope(node: StringId): number {
    const scopes = scopeIndex(this.trace);
    const scope = scopes.scopeOf(node);
    while (this.branchOfScope.length <= scope) {
      const path = scopes.paths.get(this.branchOfScope.length);
      this.scopeIsGradient.push(isGradient(path));
      this.branchOfScope.push(this.branchAt(forwardName(path)));
    }
    return scope;
  }

  private branchAt(path: string): number {
    const missing: string[] = [];
    let branch = this.find(path);
    for (let next = path; branch < 0; branch = this.find(next)) {
      missing.push(next);
      next = scopeOf(next);
    }
    for (const added of missing.reverse()) {
      branch = this.parent.push(branch);
      this.paths.push(added);
      this.branchOfPath.set(added, branch);
    }
    return branch;
  }
}

export const scopeTree = memoize((trace: Trace) => new ScopeTree(trace));

/** By label, 1 where its node is under the path; `null` for the root. */
export const labelsInScope = memoizeLatest((trace: Trace, path: string): Uint8Array | null => {
  if (path === '') return null;
  const tree = scopeTree(trace);
  const { node, isOp } = trace.labels;
  const branches = node.map((id, label) => tree.place(id, isOp[label] === 1));
  const inside = tree.subtree(path);
  return isOp.map((_, label) => inside[branches[label]]);
});
