import { Column } from './columns.ts';
import type { StringId } from './strings.ts';
import type { Labels } from './trace.ts';

/** Gives each distinct name, op type and node one index. */
export class LabelTable {
  readonly name = new Column(Uint32Array);
  readonly op = new Column(Uint32Array);
  readonly node = new Column(Uint32Array);
  readonly isOp = new Column(Uint8Array);
  /** Open addressing: a label plus one, or 0 while free. */
  private slots = new Uint32Array(1 << 10);

  /** The label of an event that belongs to an op. */
  ofOp(name: StringId, op: StringId, node: StringId): number {
    return this.intern(name, op, node, 1);
  }

  /** The label of an event that has only a name. */
  ofName(name: StringId): number {
    return this.intern(name, name, name, 0);
  }

  finish(): Labels {
    return {
      count: this.name.length,
      name: this.name.finish(),
      op: this.op.finish(),
      node: this.node.finish(),
      isOp: this.isOp.finish(),
    };
  }

  private intern(name: StringId, op: StringId, node: StringId, isOp: number): number {
    const slot = this.slotOf(name, op, node, isOp);
    if (this.slots[slot] !== 0) return this.slots[slot] - 1;
    const label = this.name.push(name);
    this.op.push(op);
    this.node.push(node);
    this.isOp.push(isOp);
    this.slots[slot] = label + 1;
    if (label * 2 > this.slots.length) this.rehash();
    return label;
  }

  private slotOf(name: StringId, op: StringId, node: StringId, isOp: number): number {
    const mask = this.slots.length - 1;
    const hash = Math.imul(name, 0x9e3779b1) + Math.imul(op, 0x85ebca6b) + Math.imul(node, 0xc2b2ae36);
    for (let slot = (hash ^ (hash >>> 15)) & mask; ; slot = (slot + 1) & mask) {
      const label = this.slots[slot] - 1;
      if (label < 0) return slot;
      const sameNames = this.name.values[label] === name && this.node.values[label] === node;
      if (sameNames && this.op.values[label] === op && this.isOp.values[label] === isOp) return slot;
    }
  }

  private rehash(): void {
    this.slots = new Uint32Array(this.slots.length * 4);
    const { name, op, node, isOp } = this.finish();
    for (let label = 0; label < name.length; label++) {
      this.slots[this.slotOf(name[label], op[label], node[label], isOp[label])] = label + 1;
    }
  }
}
