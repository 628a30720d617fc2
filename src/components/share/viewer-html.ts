import { InputError } from '../../model/errors.ts';

let ownHtml: string | undefined;

/** An exported page has no server to ask, so it remembers its own markup before anything is rendered. */
export function rememberOwnHtml(): void {
  ownHtml = `<!doctype html>${document.documentElement.outerHTML}`;
}

/** The whole viewer as one file. */
export async function viewerHtml(): Promise<string> {
  if (ownHtml) return ownHtml;
  const response = await fetch('standalone.html');
  if (!response.ok) throw new InputError('This site lacks standalone.html. Host the whole of the built folder.');
  return response.text();
}
