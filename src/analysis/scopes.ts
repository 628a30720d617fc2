import { memoize } from '../model/memo.ts';
import { StringTable, type StringId } from '../model/strings.ts';
import { grown } from '../model/columns.ts';
import type { Trace } from '../model/trace.ts';

/** TensorFlow files each gradient under such a scope, followed by the scope of the op that it differentiates. */
const GRADIENT_ROOT = /(?:^|\/)(?:gradients|gradient_tape)(?:_\d+)?(?:\/|$)/;
/** JAX transposes the forward computation; PyTorch names its autograd nodes. */
const GRADIENT_MARK = /transpose\(jvp\(|^autograd::engine|^\w+Backward\d+$|^aten::\w*_backward/;
const SLASH = 0x2f;

/** The name without its last part: "block1/conv" for "block1/conv/Conv2D". Empty at the top level. */
export function scopeOf(name: string): string {
  return name.slice(0, Math.max(name.lastIndexOf('/'), 0));
}

/** Whether a node or scope belongs to the backward pass, going by its name. */
export function isGradient(name: string): boolean {
  return GRADIENT_ROOT.test(name) || GRADIENT_MARK.test(name);
}

/** Where a gradient's forward op lives: "dense/MatMul_grad" for "gradients/dense/MatMul_grad". */
export function forwardName(name: string): string {
  const root = GRADIENT_ROOT.exec(name);
  return root ? name.slice(root.index + root[0].length) : name.replace(/transpose\((jvp\([^/]*\))\)/g, '$1');
}

/** Gives each distinct scope of a trace's nodes an id, without decoding the nodes' names. 0 is the top level. */
class ScopeIndex {
  readonly paths = new StringTable();
  private readonly strings: StringTable;
  /** By a node's string: its scope plus one, or 0 until asked for. */
  private scopeOfNode = new Uint32Array(0);

  constructor(strings: StringTable) {
    this.strings = strings;
  }

  scopeOf(node: StringId): number {
    if (node >= this.scopeOfNode.length) this.scopeOfNode = grown(this.scopeOfNode, this.strings.size);
    if (this.scopeOfNode[node] === 0) {
      const bytes = this.strings.bytesOf(node);
      this.scopeOfNode[node] = this.paths.intern(bytes, 0, bytes.lastIndexOf(SLASH)) + 1;
    }
    return this.scopeOfNode[node] - 1;
  }
}

export const scopeIndex = memoize((trace: Trace) => new ScopeIndex(trace.strings));
