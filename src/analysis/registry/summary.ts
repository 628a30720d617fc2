import type { Contents } from '../../model/profile.ts';

/** The `registry` part of `summary --json`. Each definition counts, so a name in a history file counts many times. */
export interface RegistrySummary {
  ops: number;
  deprecated: number;
}

/** Of the OpList, or else of the ApiDefs. */
export function registrySummary({ opList, apiDefs }: Contents): RegistrySummary | null {
  const isDeprecated =
    opList?.op.map((op) => op.deprecation !== undefined) ??
    apiDefs?.op.map((op) => op.deprecationVersion > 0 || op.deprecationMessage !== '');
  return isDeprecated ? { ops: isDeprecated.length, deprecated: isDeprecated.filter(Boolean).length } : null;
}
