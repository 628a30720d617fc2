import type { StringId, StringTable } from '../../model/strings.ts';

/** Gives a string of one table its id in another, adding it if need be. */
export function stringCopier(from: StringTable, to: StringTable): (id: StringId) => StringId {
  const copies = new Uint32Array(from.size);
  return (id) => (copies[id] ||= to.internText(from.get(id)));
}
