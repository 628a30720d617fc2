import * as v from 'valibot';
import { linkedState } from '../linked-state.ts';

/** Rows are named by the field numbers and list positions that lead to them. */
export const useRaw = linkedState('raw', {
  toggled: v.optional(v.array(v.tuple([v.string(), v.boolean()])), []),
  /** A row that a search led to. Its ancestors are open. */
  revealed: v.optional(v.nullable(v.string()), null),
  current: v.optional(v.string(), '0'),
  showDefaults: v.optional(v.boolean(), false),
  format: v.optional(v.picklist(['text', 'json']), 'text'),
});

export function setRowOpen(id: string, isOpen: boolean): void {
  useRaw.setState(({ toggled }) => ({ toggled: [...toggled.filter(([other]) => other !== id), [id, isOpen]] }));
}

/** Forgets which rows were closed, since one of them may hold this one. */
export function revealRow(id: string): void {
  useRaw.setState(({ toggled }) => ({ toggled: toggled.filter(([, isOpen]) => isOpen), revealed: id, current: id }));
}

export function resetRows(): void {
  useRaw.setState({ toggled: [], revealed: null, current: '0' });
}
