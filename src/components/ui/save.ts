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

/** Saves canvases as one picture on a solid background, each where it is on screen. */
export async function savePng(name: string, canvases: HTMLCanvasElement[], background: string): Promise<void> {
  const boxes = canvases.map((canvas) => canvas.getBoundingClientRect());
  const left = Math.min(...boxes.map((box) => box.left));
  const top = Math.min(...boxes.map((box) => box.top));
  const widthCssPx = Math.max(...boxes.map((box) => box.right)) - left;
  const heightCssPx = Math.max(...boxes.map((box) => box.bottom)) - top;
  const picture = new OffscreenCanvas(
    Math.round(widthCssPx * devicePixelRatio),
    Math.round(heightCssPx * devicePixelRatio),
  );
  const context = picture.getContext('2d')!;
  context.fillStyle = background;
  context.fillRect(0, 0, picture.width, picture.height);
  context.scale(devicePixelRatio, devicePixelRatio);
  boxes.forEach((box, index) =>
    context.drawImage(canvases[index], box.left - left, box.top - top, box.width, box.height),
  );
  saveFile(name, await picture.convertToBlob({ type: 'image/png' }));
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
