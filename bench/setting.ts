import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '..');
/** Inputs and installed peers. Git ignores it, and it is safe to delete. */
export const DATA_FOLDER = join(ROOT, 'bench/data');

/** Something that a measurement needs is not on this machine. The run goes on without it. */
export class Skipped extends Error {}
