import { fileURLToPath } from 'node:url';

/** The built viewer, beside the folder of the built command. */
export const SITE_FOLDER = fileURLToPath(new URL(/* @vite-ignore */ '../dist/', import.meta.url));
