import { Ascii, findByte } from '../devices/ascii.ts';
import { opStartOf } from './record-label.ts';
import type { RecordHead } from './record.ts';

const CLOSE = 0x29;
const COMMA = 0x2c;

/** Calls `visit` with the place of each input in an executor's label: `x`, `x:1`, `^x`. */
export function forEachInput(bytes: Uint8Array, head: RecordHead, visit: (start: number, end: number) => void): void {
  const opStart = opStartOf(bytes, head);
  if (opStart < 0) return;
  const end = bytes[head.labelEnd - 1] === CLOSE ? head.labelEnd - 1 : head.labelEnd;
  for (let start = findByte(bytes, opStart, end, Ascii.Open) + 1; start < end;) {
    let at = start;
    while (at < end && bytes[at] !== COMMA && bytes[at] !== Ascii.Space) at++;
    // A Send or Recv has `tensor @device` here, which is no input.
    if (at < end && bytes[at] === Ascii.Space) return;
    if (at > start) visit(start, at);
    start = at + (bytes[at + 1] === Ascii.Space ? 2 : 1);
  }
}
