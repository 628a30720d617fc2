import { Column, grown } from './columns.ts';
import type { StringId } from './strings.ts';
import type { Labels } from './trace.ts';

/** Gives each distinct name, op type and node one index. */
export class LabelTable {
  readonly name = new Column(Uint32Array);
  readonly op = new Column(Uint32Array);
  readonly node = new Column(Uint32Array);
  readonly isOp = new Column(Uint8Array);
  /** By name: its first label plus one, or 0. */
  private firstOfName = new Uint32Array(1 << 6);
  /** The other labels, by open addressing: a label plus one, or 0 while free. */
  private slots = new Uint32Array(1 << 10);
  private usedSlots = 0;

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
    // Most names have one label, and ids come in order, so this spares the cache misses of hashing.
    if (name >= this.firstOfName.length) this.firstOfName = grown(this.firstOfName, 2 * name);
    const first = this.firstOfName[name] - 1;
    if (first < 0) return (this.firstOfName[name] = this.add(name, op, node, isOp) + 1) - 1;
    if (this.is(first, name, op, node, isOp)) return first;

    const slot = this.slotOf(name, op, node, isOp);
    if (this.slots[slot] !== 0) return this.slots[slot] - 1;
    const label = this.add(name, op, node, isOp);
    this.slots[slot] = label + 1;
    if (++this.usedSlots * 2 > this.slots.length) this.rehash();
    return label;
  }

  private add(name: StringId, op: StringId, node: StringId, isOp: number): number {
    this.op.push(op);
    this.node.push(node);
    this.isOp.push(isOp);
    return this.name.push(name);
  }

  private is(label: number, name: StringId, op: StringId, node: StringId, isOp: number): boolean {
    const sameNames = this.name.values[label] === name && this.node.values[label] === node;
    return sameNames && this.op.values[label] === op && this.isOp.values[label] === isOp;
  }

  private slotOf(name: StringId, op: StringId, node: StringId, isOp: number): number {
    const mask = this.slots.length - 1;
    const hash = Math.imul(name, 0x9e3779b1) + Math.imul(op, 0x85ebca6b) + Math.imul(node, 0xc2b2ae35);
    let slot = (hash ^ (hash >>> 15)) & mask;
    while (this.slots[slot] !== 0 && !this.is(this.slots[slot] - 1, name, op, node, isOp)) slot = (slot + 1) & mask;
    return slot;
  }

  private rehash(): void {
    const old = this.slots;
    this.slots = new Uint32Array(old.length * 4);
    const { name, op, node, isOp } = this.finish();
    for (const entry of old) {
      const label = entry - 1;
      if (label >= 0) this.slots[this.slotOf(name[label], op[label], node[label], isOp[label])] = entry;
    }
  }
}
