/** Hands the user a file. */
export function saveFile(name: string, contents: Blob): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(contents);
  link.download = name;
  link.click();
  // The download reads the address after this task ends.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** `exportName('logs/step.pb', 'ops.csv')` is "step.ops.csv". */
export function exportName(profileId: string, ending: string): string {
  return `${profileId.replace(/^.*\//, '').replace(/(\.(pb|pbtxt|json|gz))+$/i, '')}.${ending}`;
}

export async function copyText(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  // Plain HTTP has no clipboard API.
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', fill, { once: true });
  document.execCommand('copy');
}
