import type { StringId, StringTable } from '../../model/strings.ts';
import type { Cursor } from './cursor.ts';

/** Interns the string field whose tag was just read, and steps over it. */
export function internField(cursor: Cursor, limit: number, strings: StringTable): StringId {
  const end = cursor.payloadEnd(limit);
  const id = strings.intern(cursor.bytes, cursor.pos, end);
  cursor.pos = end;
  return id;
}
